"""The class report, and the pages that it links to."""

import pytest

from lmcourse.exercises.verdict import FAILED, Verdict
from lmcourse.term.deadlines import LatePolicy
from lmcourse.term.printed_tables import print_grades

from made_class import FUTURE, MadeClass
from support import words_in

UNTIMED = "no time of handing in is known"


def between(text, start, end):
    return text.partition(start)[2].partition(end)[0]


def test_every_student_has_every_mark_and_those_who_struggle_are_named(tmp_path):
    made = MadeClass(tmp_path, ["ada", "bob", "cy", "di", "ed", "<b>"], "one", "two")
    for student, scores in {"ada": (8, 7), "bob": (0, 8), "cy": (8,), "di": (8,), "<b>": (5, 5)}.items():
        for name, score in zip(("one", "two"), scores, strict=False):
            made.hand_in(student, name, score)
    made["two"].extensions["di"] = FUTURE
    made.hand_in("ed", "one", 4, text="Because.")  # Half of what has been marked.
    made.hand_in("ed", "two", 0, outcomes=[], attempts=[], unread=["a PDF"])
    html = made.html()
    report = words_in(html)
    assert "ada ada 80 70 bob bob 0 80 cy cy 80 missing di di 80 not due ed ed 40* unreadable*" in report
    assert '<a href="feedback/ada/two.html">70</a>' in html and "<b>" not in html and "%3Cb%3E/one.html" in html
    named = between(report, "Student Average Missing", "Every student")
    assert "under 50%" in report and named.strip() == "bob 40% 0 cy 40% 1 Handed in one, and on 0: bob"
    assert not (tmp_path / "totals.csv").exists()


def test_an_answer_counts_by_its_final_mark(tmp_path):
    made = MadeClass(tmp_path, [], "one")
    sign = Verdict(FAILED, "The sign of 3 is lost.", mistake=1)
    made.hand_in("ada", "one", 0, verdict=sign)
    made.hand_in("bob", "one", 0, verdict=Verdict(FAILED, "The sign of 5 is lost.", mistake=1))
    made.hand_in("old", "one", 0, verdict=Verdict(FAILED, sign.summary), outcome={"named_mistake": True})
    made.hand_in("older", "one", 0, verdict=Verdict(FAILED, "Too many."), outcome={"named_mistake": True})
    made.hand_in("overruled", "one", 0, verdict=sign, given=8)
    made.hand_in("marked down", "one", 8, given=2)
    made.hand_in("withheld", "one", 0, verdict=sign, outcome={"withheld": "no id"})
    made.hand_in("accepted", "one", 0, verdict=sign, outcome={"withheld": "no id"}, given=8)
    report = made.words()
    assert "Full marks Wrong Not attempted Waiting for you Book 1, The sum 2 5 0 1" in report
    assert report.strip().endswith("3 Book 1, The sum The sign of 3 is lost. 1 Book 1, The sum Too many.")


@pytest.mark.parametrize("size", [2, 40])
def test_what_holds_for_many_is_said_once(tmp_path, size, capsys):
    made = MadeClass(tmp_path, students := [f"s{n}" for n in range(size)], "one")
    made.folder.late = LatePolicy(10)
    for student in students:
        notes = ["renamed"] if student == "s1" else []
        made.hand_in(student, "one", 8, outcome={"doubt": "it imports `torch`"}, notes=notes)
    print_grades(made.grades())
    said, html = capsys.readouterr().out, made.html()
    for text in (said, html):
        assert text.count(UNTIMED) == text.count("it imports") == 1 and text.count(students[-1]) > 1
    assert "<code>torch</code>" in html and "renamed" in next(x for x in said.splitlines() if x.startswith(" s1 "))


@pytest.mark.parametrize(
    ("system", "keys", "untimed", "group"),
    [
        ("canvas", {"canvas": "7"}, False, True),
        ("moodle", {"canvas": "7", "moodle one": "3"}, True, False),
        ("blackboard", {"canvas": "7"}, True, False),
        ("brightspace", {}, True, False),
        ("", {"canvas": "7"}, False, True),
        ("", {"moodle one": "3"}, True, False),
    ],
)
def test_each_lms_has_its_own_warnings(tmp_path, system, keys, untimed, group):
    made = MadeClass(tmp_path, ["ada"], "one")
    made.folder.late = LatePolicy(10)
    made.folder.people.learn(made.folder.people.students["ada"], "Ada Roy", keys)
    made.hand_in("ada", "one", 8, system=system, sent_as="u123")
    warnings = " ".join(made.grades()[0].warnings)
    assert (UNTIMED in warnings, "if that is a group" in warnings) == (untimed, group)


def test_the_teacher_alone_sees_the_hidden_case(term):
    term.hand_in("ada", double="def double(x): return 8")
    term.hand_in("bob", double="def double(x): return 8 if x == 4 else '<script>'")
    term.grade()
    html = (term.folder / "hidden-cases.html").read_text(encoding="utf-8")
    assert "ada >>> double(7) expected: 14 yours: 8 bob >>> double(7) expected: 14 yours: '<script>'" in words_in(html)
    assert "<script>" not in html and 'href="hidden-cases.html"' in (term.folder / "report.html").read_text("utf-8")
    pages = [path for path in term.folder.rglob("*") if path.suffix in (".html", ".csv")]
    assert [path.name for path in pages if "double(7)" in path.read_text(encoding="utf-8")] == ["hidden-cases.html"]


def test_an_older_result_says_how_to_get_its_hidden_case(tmp_path):
    made = MadeClass(tmp_path, [], "one")
    made.hand_in("ada", "one", 0, verdict=Verdict(FAILED, "Wrong.", on_hidden=True))
    made.hand_in("bob", "one", 0, verdict=Verdict(FAILED, "It passes the visible cases but is wrong on a hidden one."))
    made.hand_in("cy", "one", 0)
    assert "The sum ada · bob The case was not kept" in (page := made.words("hidden-cases.html")) and "--afresh" in page
