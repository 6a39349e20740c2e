"""Starting JupyterLab in a work folder."""

import os
import subprocess
import sys
from pathlib import Path

from lmcourse.environment import server_options
from lmcourse.exercises.record import installed_sheets

_HERE = Path(__file__).resolve().parent


def open_lab(folder: Path, browser: bool, port: int | None, first_visit: bool) -> int:
    """Run JupyterLab in the folder until it is shut down."""
    command = [sys.executable, "-m", "jupyterlab", *server_options(folder, port)]
    if first_visit:  # Later visits reopen whatever was open.
        first = installed_sheets()[0]
        command.append(f"--LabApp.default_url=/lab/tree/{first.chapter}/{first.name}.ipynb")
    if not browser:
        command.append("--no-browser")
    # config/ turns off the news, and nbgrader's Validate button, which answers a learner with tracebacks.
    configs = [str(_HERE / "config"), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, configs))
    os.environ.setdefault("PYTHONSTARTUP", str(_HERE / "startup.py"))
    if os.name == "posix":  # Become JupyterLab, so that Ctrl-C and kill reach it.
        sys.stdout.flush()
        os.chdir(folder)
        os.execv(sys.executable, command)
    return subprocess.run(command, cwd=folder, check=False).returncode
