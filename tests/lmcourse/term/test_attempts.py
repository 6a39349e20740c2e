"""Handing in again, and what becomes of the teacher's marks."""

import json
import shutil

import pytest

from classroom import zipped
from coins import HEADS, RIGHT, TAILS, WRONG_DOUBLE

pytestmark = pytest.mark.slow
BLANK = dict.fromkeys(RIGHT)
SHEET = ["Student,ID,SIS Login ID,Section,Week (5)", "Points Possible,,,,13", "Ada,1,ada,A,7"]


def test_a_notebook_that_is_missing_or_damaged_the_second_time_takes_nothing_away(term):
    first = term.hand_in("ada", why="Because.")
    term.grade()
    term.give("ada", "why", 2)
    first.unlink()
    term.hand_in("ada", TAILS)
    term.grade()
    assert term.marks() == {"ada": ("graded", "13")}
    first.write_text(json.dumps(term.notebook())[:900], encoding="utf-8")
    term.grade()
    assert term.marks() == {"ada": ("graded", "13")} and "Because." in term.page("ada") and "cut short" in term.report()


def test_every_fall_is_listed_and_every_attempt_is_kept(term):
    term.hand_in("ada")
    term.grade()
    term.hand_in("ada", **BLANK)
    fall = "pair fell from 2 to 0; double fell from 3 to 0; quadruple fell from 2 to 0"
    assert (
        fall in term.grade() and fall in term.grade() and fall in term.report() and fall in term.rows()["ada"]["notes"]
    )
    said, _ = term.export("canvas", SHEET, "--column", "Week")
    assert "double fell from 3 to 0" in said and "7 falls to 0" in said
    assert len(list(term.folder.glob(f"attempts/ada/*/{HEADS}-*.ipynb"))) == 2
    term.hand_in("ada")
    assert "fell" not in term.grade() and term.marks() == {"ada": ("graded", "7")}


def test_an_old_download_does_not_undo_a_newer_one(term):
    old = zipped({"ada/a.ipynb": term.notebook(**BLANK)}, term.root / "old.zip")
    for download in (old, zipped({"ada/a.ipynb": term.notebook()}, term.root / "new.zip"), old):
        said = term.grade(source=download)
    assert "older than" in said and term.marks() == {"ada": ("graded", "7")}
    for serial, changes in ((9002, {}), (9001, BLANK)):  # Canvas numbers its files in order.
        term.grade(source=zipped({f"bo_41_{serial}_a.ipynb": term.notebook(**changes)}, term.root / "canvas.zip"))
    term.hand_in("cy", at="2027-01-02 09:00 UTC")
    term.grade()
    term.hand_in("cy", at="2027-01-01 09:00 UTC", **BLANK)
    term.grade()
    assert set(term.marks().values()) == {("graded", "7")}


def test_only_a_changed_answer_makes_a_hand_in_later(term):
    term.do("late", "--percent", 10)
    term.do("release", 2, "--notebook", "heads", "--due", "2027-01-10 17:00Z")
    term.hand_in("ada", at="2027-01-09 09:00 UTC")
    term.grade()
    term.hand_in("ada", at="2027-01-12 09:00 UTC", below=["print('scratch')"])
    term.grade()
    assert term.rows()["ada"]["days_late"] == "0"
    term.hand_in("ada", at="2027-01-12 09:00 UTC", double="def double(x): return 2 * x")
    assert "a later attempt brought a larger late penalty" in term.grade() and term.rows()["ada"]["days_late"] == "2"


def test_an_extension_never_makes_work_late(term):
    term.do("release", 2, "--due", "2027-01-10")
    term.hand_in("ada", at="2027-01-15 09:00 UTC")
    term.grade()
    term.do("extend", 2, "ada", "2027-01-12")
    term.do("release", 2, "--due", "2027-01-20")
    assert term.rows()["ada"]["days_late"] == "0"


def test_a_teachers_mark_stays_with_the_answer_that_it_was_given_for(term):
    def after(**changes):
        term.hand_in("ada", **changes)
        term.grade()
        return *term.marks()["ada"], "Nearly." in term.page("ada")

    after(double=WRONG_DOUBLE)
    term.give("ada", "double", 2, "Nearly.")
    assert after(double=f"# Sorry.\n{WRONG_DOUBLE}  ", pair="low = 1\nhigh = 2.0") == ("graded", "6", True)
    assert after() == ("graded", "7", False)
    assert after(double="def double(x): return 0") == ("needs review", "4", False) and "you gave it 2" in term.report()
    assert after(double=WRONG_DOUBLE) == ("graded", "6", True)


def test_a_mark_that_was_taken_down_is_not_won_back_by_a_small_change(term):
    term.hand_in("ada")
    term.grade()
    term.give("ada", "double", 0, "Copied.")
    term.hand_in("ada", double="def double(y): return y + y")
    term.grade()
    assert term.marks() == {"ada": ("needs review", "7")}


def test_a_lost_gradebook_is_made_again_from_the_results(term):
    term.hand_in("ada")
    term.grade()
    (term.folder / "gradebook.db").unlink()
    shutil.rmtree(term.inbox)
    term.hand_in("bo")
    term.grade()
    assert term.marks() == dict.fromkeys(("ada", "bo"), ("graded", "7"))
