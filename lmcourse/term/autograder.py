"""The autograder that a teacher uploads to Gradescope."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

from lmcourse.files import write_zip
from lmcourse.grading.gradescope import CASES
from lmcourse.material import CODE_ROOT
from lmcourse.term.assignments import Assignment
from lmcourse.term.bundle import students_sheet
from lmcourse.term.frozen import Frozen
from lmcourse.term.notebook_ids import ids_of
from lmcourse.term.people import Student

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


def write_autograder(
    path: Path, frozen: Sequence[Frozen], assignment: Assignment | None, students: Iterable[Student]
) -> None:
    """It holds the course's code, the values that the cases should give, the solutions, and the students' ids."""
    credit, exam = (assignment.credit, assignment.exam) if assignment else (True, False)
    files: dict[str, str | bytes] = {
        file.relative_to(CODE_ROOT).as_posix(): file.read_bytes()
        for package in ("lmcore", "lmcourse")
        for file in sorted((CODE_ROOT / package).rglob("*"))
        if file.is_file() and {"__pycache__", "student"}.isdisjoint(file.relative_to(CODE_ROOT).parts)
    }
    hidden = {name: list(map(asdict, cases)) for each in frozen for name, cases in each.hidden.items()}
    references = {name: each.references[name] for each in frozen for name in each.hidden if credit}
    varied = {name: asdict(variation) for each in frozen for name, variation in each.varied.items()}
    stored = {
        "sheets": [each.sheet.dumps() for each in frozen],
        "shown": [students_sheet(replace(each, varied={}), exam).dumps() for each in frozen],
        "hidden": hidden,
        "references": references,
        "varied": varied,
        "assignment": assignment.name if assignment else "",
        "ids": [ids_of(student) for student in students if student.on_roster and varied],
    }
    files[CASES] = json.dumps(stored)
    # This NumPy gave the values, and it is known to install on this Python.
    files["requirements.txt"] = "".join(
        f"{name}=={version(name)}\n" if name == "numpy" else f"{name}\n" for name in _NEEDED
    )
    setup = _SETUP.format(python="{}.{}".format(*sys.version_info))
    write_zip(path, files | {"setup.sh": setup, "run_autograder": _RUN}, programs=("setup.sh", "run_autograder"))
