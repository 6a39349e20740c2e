"""A student's install leaves out the teachers' and the book's tools. A command that lacks one says how to get it."""

import sys
from importlib.util import find_spec

from lmcourse.errors import CourseError
from lmcourse.material import CODE_ROOT

# For each extra in pyproject.toml: what it is called, and the modules that nothing else brings.
_EXTRAS = {
    "teacher": ("the teacher's tools", ("nbgrader", "jupytext", "math_core", "nh3")),
    "book": ("the tools that build the book", ("jupyter_book", "sphinx-mathjax-offline")),
    "cluster": ("Dask", ("distributed",)),
}


def require_extra(extra: str) -> None:
    tools, modules = _EXTRAS[extra]
    if not all(map(find_spec, modules)):
        raise CourseError(f"this needs {tools}. To install that extra, run: {_install_line(extra)}")


def _install_line(extra: str) -> str:
    """It names this very Python. There pip finds `lmcourse` installed, and so does not look for it on an index."""
    python = sys.executable
    if " " in python:  # PowerShell runs a quoted name only after an ampersand.
        python = f'& "{python}"' if sys.platform == "win32" else f'"{python}"'
    if (pins := CODE_ROOT / "constraints.txt").is_file():
        return f'{python} -m pip install -c "{pins}" -e "{CODE_ROOT}[{extra}]"'
    return f'{python} -m pip install "lmcourse[{extra}]"'
