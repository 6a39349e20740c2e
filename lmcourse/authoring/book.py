"""Building the site from the student notebooks, and serving it on this machine."""

import os
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from lmcourse.authoring.book_solutions import WITH_SOLUTIONS
from lmcourse.errors import CourseError
from lmcourse.figures.widgets import FOR_THE_BOOK
from lmcourse.solutions import solutions_in
from lmcourse.terminal import say
from lmcourse.web.assets import write_assets

_JUPYTER_BOOK = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]


def build_book(course: Path, live: bool, with_solutions: bool = False) -> Path:
    """Run the lessons that have changed, and write the site. Returns its folder."""
    if not (course / "_toc.yml").is_file():
        raise CourseError(f"{course.resolve()} has no _toc.yml: give a clone of the course with --course")
    if with_solutions:
        solutions_in(course)  # If there are none, say so before the last book is deleted.
    if live and not (shutil.which("npm") and shutil.which("node")):
        say("npm is not installed, so this book will be static: install Node.js for live figures and exercises.")
        live = False
    # Only the lessons' runs are reused. Pages hold parts of lmcore and of each other, which Sphinx cannot see.
    for old in ("html", ".doctrees", "jupyter_execute"):
        shutil.rmtree(course / "_build" / old, ignore_errors=True)
    if live:
        say("Packing Python and the editor for the browser.")
        write_assets(course, course / "_build" / "html" / "_static" / "live", with_solutions)
    command = [*_JUPYTER_BOOK, "build", str(course.resolve()), "--warningiserror", "--keep-going", "--quiet"]
    settings = {FOR_THE_BOOK: "1" if live else "", WITH_SOLUTIONS: "1" if with_solutions else ""}
    if subprocess.run(command, env=os.environ | settings, check=False).returncode:
        raise CourseError("the book did not build cleanly: the cause is in the lines above")
    return course / "_build" / "html"


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        """A page asks for dozens of files, and a line for each would bury the address."""


def server_for(site: Path, port: int) -> ThreadingHTTPServer:
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(_QuietHandler, directory=str(site)))
    except OSError as error:
        raise CourseError(f"port {port} cannot be used ({error.strerror}): choose another with --port") from error
