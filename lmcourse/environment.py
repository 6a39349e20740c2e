"""The course is started as `.venv/bin/lmcourse`, so nobody can assume that its environment is activated."""

import os
import sysconfig
from pathlib import Path


def put_programs_on_path() -> None:
    """Let child processes find this environment's programs by name.

    nbgrader runs `alembic` to make a gradebook, and a learner types `lmcourse` in JupyterLab's terminal.
    """
    programs = sysconfig.get_path("scripts")
    others = [folder for folder in os.get_exec_path() if folder != programs]
    os.environ["PATH"] = os.pathsep.join([programs, *others])


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def server_options(folder: Path, port: int | None) -> list[str]:
    """For a Jupyter server that shows this folder."""
    put_programs_on_path()
    options = [f"--ServerApp.root_dir={folder.resolve()}"]
    if port is not None:
        options.append(f"--port={port}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # As in a container.
        options.append("--allow-root")
    return options
