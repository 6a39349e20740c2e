"""The autograder that a teacher uploads to Gradescope."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import lmcore
from lmcourse.files import write_zip
from lmcourse.grading.gradescope import CASES
from lmcourse.term.frozen import Frozen

_SETUP = """#!/usr/bin/env bash
set -euo pipefail
apt-get update
apt-get install -y bubblewrap python3-pip
python3 -m pip install --target /opt/uv uv
# Outside /root, because students' code does not run as root.
UV_PYTHON_INSTALL_DIR=/opt/python /opt/uv/bin/uv venv --python {python} /opt/lmcourse
/opt/uv/bin/uv pip install --compile-bytecode --python /opt/lmcourse/bin/python -r /autograder/source/requirements.txt
"""
_RUN = """#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"
mkdir -p "$root/results"
cd "$root/source"
exec "${AUTOGRADER_PYTHON:-/opt/lmcourse/bin/python}" -m lmcourse.grading.gradescope "$root"
"""
_NEEDED = ("ipython", "numpy", "pyseccomp", "safetensors", "scikit-learn", "scipy", "tqdm")


def write_autograder(path: Path, frozen: Sequence[Frozen], credit: bool) -> None:
    """It holds the course's code, the values that the cases should give and, for the credit, the solutions."""
    root = Path(lmcore.__file__).parents[1]
    files: dict[str, str | bytes] = {
        file.relative_to(root).as_posix(): file.read_bytes()
        for package in ("lmcore", "lmcourse")
        for file in sorted((root / package).rglob("*"))
        if file.is_file() and {"__pycache__", "student"}.isdisjoint(file.relative_to(root).parts)
    }
    hidden = {name: list(map(asdict, cases)) for each in frozen for name, cases in each.hidden.items()}
    references = {name: each.references[name] for each in frozen for name in each.hidden if credit}
    files[CASES] = json.dumps(
        {"sheets": [each.sheet.dumps() for each in frozen], "hidden": hidden, "references": references}
    )
    # This NumPy gave the values, and it is known to install on this Python.
    files["requirements.txt"] = "".join(
        f"{name}=={version(name)}\n" if name == "numpy" else f"{name}\n" for name in _NEEDED
    )
    setup = _SETUP.format(python="{}.{}".format(*sys.version_info))
    write_zip(path, files | {"setup.sh": setup, "run_autograder": _RUN}, programs=("setup.sh", "run_autograder"))
