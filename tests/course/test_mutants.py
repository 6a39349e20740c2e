"""A pass means right: no small edit to a solution passes its visible cases and behaves differently."""

import os
import subprocess
import sys

import pytest

from support import LESSONS, ROOT, lesson_id

EVERY = [lesson_id(lesson) for lesson in LESSONS if lesson.tasks]
ALWAYS = ["10-attention/attention", "15-language-models/2-tokens"]  # All of them take four minutes.


@pytest.mark.slow
@pytest.mark.parametrize("lesson", [x if x in ALWAYS else pytest.param(x, marks=pytest.mark.sweep) for x in EVERY])
def test_no_mutant_that_behaves_differently_survives(lesson):
    command = [sys.executable, ROOT / "tests" / "mutants.py", lesson]  # Apart, as a mutant may ask for all the memory.
    settings = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=settings, timeout=900, check=False)
    assert done.returncode == 0 and " mutants, " in done.stdout, done.stdout + done.stderr
