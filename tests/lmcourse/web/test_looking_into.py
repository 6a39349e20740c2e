"""A failed check in the page is looked into by a second Python."""

import pytest
from playwright.sync_api import expect

from browsing import checked, paste_answer, type_answer

pytestmark = pytest.mark.slow
ANSWER = "def log_probability(steps):\n    {}\n    return {}"
RIGHT = "sum(math.log(p) for p in steps)"


def test_the_line_is_found_and_an_edit_that_never_ends_costs_no_later_check(page):
    box = type_answer(page, "log-probability", ANSWER.format("power = 1", "sum(math.log(p) + power for p in steps)"))
    assert "Not yet" in checked(box)
    verdict = box.locator(".lm-verdict")
    expect(verdict).to_contain_text("One small change to the line")

    paste_answer(page, "log-probability", ANSWER.format("idle = 7 * 10**10", "steps.total"))
    assert "has nothing called" in checked(box)
    paste_answer(page, "log-probability", ANSWER.format("", RIGHT))
    assert "Passed" in checked(box)  # While the other Python is still stuck.

    paste_answer(page, "log-probability", ANSWER.format("", RIGHT.replace("(p)", "(q)")))
    checked(box)
    expect(verdict).to_contain_text("It happens at the line", timeout=60_000)
    expect(box.locator(".lm-looking")).to_have_count(0)
