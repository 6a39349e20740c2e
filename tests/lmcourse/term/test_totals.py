"""The term's total. Every figure here was worked by hand."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmcourse.errors import CourseError
from lmcourse.term.deadlines import LatePolicy
from lmcourse.term.printed_tables import print_totals
from lmcourse.term.totals import totals_of
from lmcourse.term.weighting import Rule, best_mean, read_weights

from classroom import rows_of
from coins import TAILS, WRONG_DOUBLE
from made_class import FUTURE, PAST, MadeClass


@pytest.fixture
def made(tmp_path):
    """Ada has 80%, 40% and 60%."""
    made = MadeClass(tmp_path, ["ada", "bob"], "week-10", "week-2", "exam")
    made["exam"].exam, made["exam"].due = True, PAST.replace("01-31", "03-31")
    for name, score in {"week-2": 8, "week-10": 4, "exam": 6}.items():
        made.hand_in("ada", name, score)
    return made


def totals(made, student="ada", **rule):
    made.folder.rule = Rule(**rule)
    made.html()
    row = next(row for row in rows_of(made.folder.path / "totals.csv") if row["student"] == student)
    assert list(row) == ["student", "name", "week-2", "week-10", "exam", "total", "notes"]
    return list(row.values())[2:]


WEIGHTS = {"week-2": 1, "week-10": 1, "exam": 2}


@pytest.mark.parametrize(
    ("rule", "total", "notes"),
    [
        ({}, "60", ""),
        ({"weights": {"week-2": 50, "week-10": 20, "exam": 30}}, "66", ""),  # 40 + 8 + 18
        ({"weights": WEIGHTS, "drop_lowest": 1}, "66.67", "week-10 is dropped"),  # (80 + 120) / 3
        ({"drop_lowest": 9}, "70", "week-10 is dropped"),  # The exam stays, and losing the 80 would not help.
        ({"drop_lowest": 2, "keep": {"exam": False}}, "80", "week-10 is dropped; exam is dropped"),
        ({"drop_lowest": 1, "keep": {"week-10": True}}, "60", ""),
        # Without the 40, (800 + 600) / 20 = 70. Without the 60, (800 + 40) / 11.
        (
            {"weights": {"week-2": 10, "week-10": 1, "exam": 10}, "drop_lowest": 1, "keep": {"exam": False}},
            "76.36",
            "exam is dropped",
        ),
        ({"weights": {"week-10": 0}}, "70", ""),
        ({"weights": {"week-2": 1, "exam": 3}}, "65", "provisional: week-10 has no weight, so it is left out"),
        ({"weights": dict.fromkeys(WEIGHTS, 0)}, "", "nothing counts yet"),
    ],
)
def test_the_rule(made, rule, total, notes):
    assert totals(made, **rule) == ["80", "40", "60", total, notes]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 100), st.integers(1, 30), st.booleans()), min_size=1, max_size=6), st.data())
def test_no_other_choice_of_drops_does_better(marks, data):
    most, free = data.draw(st.integers(0, 6)), [place for place, mark in enumerate(marks) if mark[2]]

    def without(places):
        rest = [mark for place, mark in enumerate(marks) if place not in places]
        return sum(percent * weight for percent, weight, _ in rest) / sum(weight for _, weight, _ in rest)

    best = max(without(some) for size in range(min(most + 1, len(marks))) for some in combinations(free, size))
    total, dropped = best_mean({place: mark[:2] for place, mark in enumerate(marks)}, free, most)
    assert total == pytest.approx(best) == without(dropped) and len(dropped) <= most and set(dropped) <= set(free)


def test_an_excusal_takes_its_weight_away_and_uses_no_drop(made):
    made["exam"].excused = ["ada"]
    assert totals(made, weights=WEIGHTS) == ["80", "40", "", "60", "exam is excused"]
    assert totals(made, weights=WEIGHTS, drop_lowest=1)[3:] == ["80", "exam is excused; week-10 is dropped"]


def test_a_late_penalty_is_taken(made):
    made.folder.late = LatePolicy(10)
    made.hand_in("ada", "week-2", 8, at="2020-02-02 09:00")
    assert totals(made) == ["60", "40", "60", "53.33", "week-2 has a late penalty"]


def test_missing_work_counts_0_once_it_is_due_for_that_student(made):
    made.hand_in("bob", "week-2", 8)
    made.hand_in("bob", "exam", 7)
    assert totals(made, "bob") == ["80", "0", "70", "50", "week-10 is missing"]
    made["week-10"].extensions["bob"] = FUTURE
    assert totals(made, "bob") == ["80", "", "70", "75", "provisional: week-10 is not handed in, and not due yet"]


@pytest.mark.parametrize(
    ("how", "percent", "total", "why"),
    [
        ({"text": "Because."}, "40", "60", "needs marking"),
        ({"outcome": {"doubt": "it timed out"}}, "40", "60", "needs review"),
        ({"outcomes": [], "attempts": [], "unread": ["a PDF"]}, "0", "46.67", "is unreadable, and counts 0 so far"),
    ],
)
def test_unfinished_marking_makes_it_provisional(made, how, percent, total, why, capsys):
    made.hand_in("ada", "week-10", 4, **how)
    assert totals(made) == ["80", percent, "60", total, f"provisional: week-10 {why}"]
    print_totals(totals_of(made.folder, made.grades()))
    said = capsys.readouterr().out
    assert f"{total}*" in said and f"Provisional for ada: week-10 {why}." in said


def test_what_is_not_graded_yet_is_left_out_and_said(made):
    made["exam"].graded = False
    weights = {"week-2": 3, "week-10": 1, "exam": 6}
    assert totals(made, weights=weights) == ["80", "40", "", "70", "provisional: exam is not graded yet"]


def test_those_who_left_and_strangers_keep_their_marks(made):
    ada = made.folder.people.students["ada"]
    ada.on_roster, ada.dropped = False, True
    made.hand_in("bobb", "exam", 6)
    assert totals(made)[3:] == ["60", "no longer on the roster"]
    assert totals(made, "bobb")[3:] == ["20", "week-2 is missing; week-10 is missing; not on the roster"]
    assert totals(made, "bob")[4].startswith("provisional: exam is missing, unless it is the work of someone not on")


@pytest.mark.parametrize("typed", ["a", "a=", "a=nan", "a=inf", "a=1e999", "a=-1", "a=0,5", "a=half", "a=30% b=0.7"])
def test_a_weight_that_is_no_number_is_refused(typed):
    with pytest.raises(CourseError, match="weight"):
        read_weights(typed.split())


def test_the_command_keeps_its_rule_and_its_file_up_to_date(term):
    def figures():
        return {row["student"]: row["total"] for row in rows_of(term.folder / "totals.csv")}

    term.roster("username,name", "ada,=Ada", "bob,Bob")
    term.do("release", 2, "--name", "heads", "--notebook", "heads", "--skip", "why")
    term.do("release", 2, "--name", "tails", "--notebook", "tails")
    assert "Nothing has been graded yet" in term.do("total", "--drop-lowest", 0)
    term.hand_in("ada", release="heads", double=WRONG_DOUBLE)  # 4 of 7.
    term.hand_in("ada", TAILS, release="tails")
    term.hand_in("bob", TAILS, release="tails")
    term.grade()
    assert figures() == {"ada": "78.57", "bob": "50"} and "counts equally" in term.do("total")
    assert "--weight tails=NUMBER" in term.do("total", "--weight", "HEADS=70%")
    said = term.do("total", "--weight", "tails = 30 %")
    assert "The weights are heads 70 (70.0%), tails 30 (30.0%)" in said and term.do("total") == said
    assert figures() == {"ada": "70", "bob": "30"} and rows_of(term.folder / "totals.csv")[0]["name"] == "'=Ada"
    kept = (term.folder / "class.json").read_bytes()
    for bad, cause in [
        ("--weight haeds=1", "no assignment 'haeds': choose from heads, tails"),
        ("--reset --keep haeds", "no assignment 'haeds'"),
        ("--weight heads=1 --weight heads=2", "two weights"),
        ("--keep heads --may-drop heads", "both"),
    ]:
        with pytest.raises(CourseError, match=cause):
            term.do("total", *bad.split())
    assert (term.folder / "class.json").read_bytes() == kept
    term.do("excuse", "heads", "bob")
    assert figures() == {"ada": "70", "bob": "100"}
    assert "never heads" in term.do("total", "--drop-lowest", 1, "--keep", "heads") and figures()["ada"] == "70"
    term.do("total", "--may-drop", "heads")
    assert figures()["ada"] == "100"
    assert "None is dropped" in term.do("total", "--reset") and figures()["ada"] == "78.57"
