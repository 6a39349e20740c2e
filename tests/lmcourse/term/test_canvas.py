"""Whose work it is in Canvas's download, and which column it goes in."""

import pytest

from lmcourse.errors import CourseError

from classroom import zipped
from coins import COINS, WRONG_DOUBLE

pytestmark = pytest.mark.slow
WHO = "Student,ID,SIS User ID,SIS Login ID,Section"
PEOPLE = ['"Ng, Zoë",101,1,zng,A', '"Roy, Ada",102,2,aroy,A', '"Lee, Sam",103,3,slee,A']
TEST_STUDENT = '"Student, Test",999,,7c4a8d09ca3762af61e59520943dc26494f8941b,A'
GROUPS = [
    "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id",
    '"Ng, Zoë",101,1,zng,A,Project Group 1,5,',
    '"Roy, Ada",102,2,aroy,A,Project Group 1,5,',
    '"Lee, Sam",103,3,slee,A,,,',
]


def sheet(columns="", points="", marks=("", "", "")):
    rows = [f"{person}{mark}" for person, mark in zip(PEOPLE, marks, strict=True)]
    return [WHO + columns, f"    Points Possible,,,,{points}", *rows]


def download(term, *names, **changes):
    return term.grade(source=zipped(dict.fromkeys(names, term.notebook(**changes)), term.root / "canvas.zip"))


def last_column(exported):
    title = list(exported[1][0])[-1]
    return title, [row[title] for row in exported[1]]


@pytest.fixture
def graded(term):
    term.roster(*sheet(), TEST_STUDENT)
    term.do("release", 2, "--notebook", "heads")
    download(term, "ngzoë_101_9001_a.ipynb", "royada_102_9002_a.ipynb")
    return term


def test_a_column_that_holds_marks_is_never_guessed_and_a_named_one_is_remembered(graded):
    others = sheet(",Glossary quiz (501),Homework 2 (502)", ",10,18", [",9,", ",8,", ",7,"])
    assert last_column(graded.export("canvas", others, name=2)) == (COINS, ["9", "7", "7", ""])
    assert last_column(graded.export("canvas", sheet(",Week 2: loss (7)", ",18"))) == (
        "Week 2: loss (7)",
        ["18", "14", "14", ""],
    )
    with pytest.raises(CourseError, match=r"'Loss quiz \(7\)' already holds marks"):
        graded.export("canvas", sheet(",Loss quiz (7)", ",18", [",", ",", ",3"]))
    graded.export("canvas", others, "--column", "homework 2")
    renamed = sheet(",Loss quiz (7),Coins (502)", ",10,18", [",,14", ",,14", ",,5"])
    assert last_column(graded.export("canvas", renamed, "--zero-missing")) == ("Coins (502)", ["18", "14", "14", "5"])


@pytest.mark.parametrize("points", ['"1,800.00",,,Points Possible,', '"1.800,00",,,Mögliche Punkte,'])
def test_columns_in_another_order_keep_their_points(graded, points):
    lines = ["Loss (7),ID,Section,Student,SIS Login ID", points, ',101,A,"Ng, Zoë",zng']
    rows = graded.export("canvas", lines)[1]
    assert [list(row.values()) for row in rows] == [
        ["Points Possible", "", "", "", "1800"],
        ["Ng, Zoë", "101", "zng", "A", "1400"],
    ]


def test_the_test_student_is_nobody_and_an_excusal_is_neither_a_mark_nor_a_zero(graded):
    graded.do("excuse", 2, "slee")
    said, rows = graded.export(
        "canvas", [*sheet(",Loss (7)", ",9", [",EX", ",", ","]), f"{TEST_STUDENT},"], "--zero-missing"
    )
    assert [row["Loss (7)"] for row in rows] == ["9", "EX", "7", "EX"] and "Test" not in said
    assert graded.marks(column="final_score") == {
        "zng": ("excused", ""),
        "aroy": ("graded", "7"),
        "slee": ("excused", ""),
    }
    graded.do("excuse", 2, "slee", "--undo")
    assert graded.marks()["slee"] == ("missing", "")


@pytest.mark.parametrize("reimported", [False, True])
def test_a_student_who_has_left_stops_no_export_and_one_who_joins_keeps_their_work(graded, reimported):
    download(graded, "newkit_104_9004_a.ipynb")
    lines = [*sheet()[:2], *PEOPLE[1:], '"New, Kit",104,4,knew,A']
    if reimported:
        assert "No longer on it: zng" in graded.roster(*lines)
    assert last_column(graded.export("canvas", lines, "--zero-missing"))[1] == ["9", "7", "0", "7"]
    assert graded.marks()["zng"] == ("graded", "7") and len(graded.marks()) == 4


def test_work_under_a_name_that_nobody_has_stops_a_zero_until_it_is_placed(graded):
    graded.hand_in("sam l")
    graded.grade()
    with pytest.raises(CourseError, match="sam l may be that of someone"):
        graded.export("canvas", sheet(), "--zero-missing")
    graded.do("share", 2, "slee", "sam l")
    assert last_column(graded.export("canvas", sheet(), "--zero-missing"))[1] == ["9", "7", "7", "7"]
    assert list(graded.marks()) == ["aroy", "slee", "zng"]


def test_a_groups_mark_goes_to_all_of_it_and_nobody_gets_a_zero_before_it_is_known(term):
    term.roster(*sheet())
    download(term, "projectgroup1_101_9001_a.ipynb", why="Because.")
    term.give("zng", "why", 1)
    with pytest.raises(CourseError, match="list of groups"):
        term.export("canvas", sheet(), "--zero-missing")
    term.roster(*GROUPS)
    assert last_column(term.export("canvas", sheet(), "--zero-missing"))[1] == ["13", "8", "8", "0"]

    term.roster(*(line.replace("A,,,", "A,Project Group 1,5,") for line in GROUPS))  # For the next assignment.
    download(term, "projectgroup1_102_9005_a.ipynb", why="Because.", double=WRONG_DOUBLE)
    assert term.marks() == {"zng": ("graded", "5"), "aroy": ("graded", "5"), "slee": ("missing", "")}


def test_a_roster_without_canvass_ids_is_joined_to_them_at_export(term):
    term.roster("username,name,group", "zng,Zoe Ng-Smith,", "aroy,Ada Roy,Lab 1", "slee,Sam Lee,Lab 1")
    download(term, "ngzoë_101_9001_a.ipynb", "lab_1_102_9002_a.ipynb")
    download(term, "lab_1_103_9003_a.ipynb", double=WRONG_DOUBLE)
    assert last_column(term.export("canvas", sheet(), "--zero-missing"))[1] == ["13", "7", "4", "4"]
    assert list(term.marks()) == ["aroy", "slee", "zng"]


def test_a_module_finds_its_notebook_under_canvass_names(term):
    files = {
        "ngzoë_101_9001_a-1.ipynb": term.notebook(double="from helpers import double"),
        "ngzoë_101_9002_helpers-1.py": "def double(x): return 2 * x",
    }
    term.grade(source=zipped(files, term.root / "canvas.zip"))
    assert list(term.marks().values()) == [("graded", "7")]
