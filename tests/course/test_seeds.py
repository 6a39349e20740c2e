"""A lesson's experiments do not depend on a lucky seed."""

import re

import pytest

from support import LESSONS, lesson_code, lesson_id


@pytest.mark.slow
@pytest.mark.sweep
@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("lesson", [name for name in map(lesson_id, LESSONS) if "SEED = 0" in lesson_code(name)[0]])
def test_what_a_lesson_asserts_holds_on_other_seeds_and_needs_no_answer(lesson, seed):
    code = [cell for cell in lesson_code(lesson) if not cell.startswith("live(")]
    assert any(re.search(r"^ *assert ", cell, re.MULTILINE) for cell in code)
    exec("\n".join(code).replace("SEED = 0", f"SEED = {seed}"), {})
