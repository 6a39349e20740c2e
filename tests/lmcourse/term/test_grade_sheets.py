"""A class on Blackboard or Brightspace, from its roster and its download to the sheet that goes back."""

import pytest

from lmcourse.errors import CourseError
from lmcourse.term.people import People
from lmcourse.term.roster import import_roster

from classroom import zipped
from coins import COINS, WRONG_DOUBLE, Term

PEOPLE = [("Ng", "Zoë", "z_ng", "001"), ("Roy", "Ada", "aroy", "002"), ("Lee", "Sam", "slee", "003")]
PEOPLE += [("New", "Kit", "knew", "004"), ("Wu", "Bo", "bwu", "005")]
BLANK = [""] * len(PEOPLE)
TITLES = {
    "blackboard": "{} [Total Pts: {} Score] |77",
    "brightspace": "{} Points Grade <Numeric MaxPoints:{} Weight:5>",
}
HELPER, RIGHT_MODULE = "from helpers import double", "def double(x): return 2 * x"
both = pytest.mark.parametrize("system", TITLES)


def blackboard(title="Quiz [Total Pts: 5 Score] |76", cells=BLANK):
    header = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
    rows = [[*header, "Loss total [Total Pts: up to 23 Score] |75", title]]
    rows += [[*who, "2027-01-31 09:00:00", "Yes", "3.00", cell] for who, cell in zip(PEOPLE, cells, strict=True)]
    return ["\t".join(f'"{cell}"' for cell in row) for row in rows]


def brightspace(title="Quiz Points Grade <Numeric MaxPoints:5>", cells=BLANK):
    rows = [f"#{x[3]},#{x[2]},{x[0]},{x[1]},{cell},3,#" for x, cell in zip(PEOPLE, cells, strict=True)]
    return [
        f"\ufeffOrgDefinedId,Username,Last Name,First Name,{title},Loss Subtotal Numerator,End-of-Line Indicator",
        *rows,
    ]


SHEETS = {"blackboard": blackboard, "brightspace": brightspace}


def sheet(system, name="Week 2: loss", points=18, cells=BLANK):
    return SHEETS[system](TITLES[system].format(name, points), cells)


def marks(rows):
    title = next(title for title in reversed(rows[0]) if title != "End-of-Line Indicator")
    return {row["Username"].lstrip("#"): row[title] for row in rows}


def download(term, system, *files):
    """Each file is a row of PEOPLE, a day of February, a name, and what it holds. All come at 23:30."""
    named = {}
    for place, day, name, content in files:
        last, first, login, _ = PEOPLE[place]
        if system == "blackboard":
            stem, date = f"HW_2_{login}_attempt_2027-02-{day:02}-23-30-00", f"February {day}, 2027 11:30:00 PM EST"
            named[f"{stem}.txt"] = f"Name: {first} {last} ({login})\nAssignment: HW_2\nDate Submitted: {date}\n"
            named[f"{stem}_{name}"] = content
        else:
            named[f"4{place}-9 - {first} {last} - Feb {day}, 2027 1130 PM/{name}"] = content
    return term.grade(source=zipped(named | {"index.html": ""}, term.root / "download.zip"))


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    """Due at the end of the 9th in New York, and out of 9. A day late costs 0.9."""
    found = {}
    for system in TITLES:
        found[system] = term = Term(tmp_path_factory.mktemp(system))
        term.roster(*sheet(system))
        term.do("release", 2, "--notebook", "heads", "--due", "2027-02-09T23:59-05:00")
        term.do("late", "--percent", 10)
        right, importing = term.notebook(), term.notebook(double=HELPER)
        download(
            term,
            system,
            (0, 8, "a.ipynb", "cut short"),
            (0, 9, "a.ipynb", right),  # It has more answers than the one that counts.
            (0, 10, "a.zip", zipped({"w/a.ipynb": term.notebook(quadruple=None)})),
            (1, 9, "a.ipynb", importing),
            (1, 9, "helpers.py", RIGHT_MODULE),
            (1, 12, "a.ipynb", importing),
            (1, 12, "helpers.py", RIGHT_MODULE),
            (2, 9, "a.ipynb", importing),
            (2, 9, "helpers.py", WRONG_DOUBLE),
            (2, 11, "helpers.py", RIGHT_MODULE),
        )
        term.before_the_zone = term.rows()
        term.do("timezone", "America/New_York")
    return found


@pytest.fixture
def graded(classes, system):
    term = classes[system]
    kept = (term.folder / "class.json").read_bytes()
    yield term
    (term.folder / "class.json").write_bytes(kept)
    term.do("report")


@both
def test_a_grade_sheet_is_a_roster(tmp_path, system):
    path = tmp_path / ("gc.xls" if system == "blackboard" else "grades.csv")
    path.write_text("\r\n".join(sheet(system)), encoding="utf-16" if system == "blackboard" else "utf-8")
    import_roster(path, people := People([]))
    found = [(each.id, each.name, each.keys["number"]) for each in people.students.values()]
    assert found == [(login, f"{first} {last}", number) for last, first, login, number in PEOPLE]


def test_a_real_workbook_is_told_from_blackboards_text(tmp_path):
    (tmp_path / "gc.xls").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504))
    with pytest.raises(CourseError, match="save it as CSV"):
        import_roster(tmp_path / "gc.xls", People([]))


@both
def test_the_latest_attempt_counts_and_is_as_late_as_its_last_change(graded, system):
    rows = graded.rows()
    assert {student: (row["score"], row["days_late"]) for student, row in rows.items() if row["score"]} == {
        "z_ng": ("5", "1"),
        "aroy": ("7", "0"),
        "slee": ("7", "2"),
    }
    assert "of 2 attempts" in rows["z_ng"]["notes"] and "a.ipynb" not in rows["z_ng"]["notes"]
    assert graded.before_the_zone["aroy"]["status"] == ("graded" if system == "blackboard" else "needs review")


@both
def test_only_the_one_column_is_written_scaled_to_its_points(graded, system):
    said, rows = graded.export(system, sheet(system))
    assert marks(rows) == {"z_ng": "8.2", "aroy": "14", "slee": "10.4"} and "Kit New: missing" in said
    title = TITLES[system].format("Week 2: loss", 18)
    assert rows[1] == (
        {"Last Name": "Roy", "First Name": "Ada", "Username": "aroy", "Student ID": "002", title: "14"}
        if system == "blackboard"
        else {"OrgDefinedId": "#002", "Username": "#aroy", title: "14", "End-of-Line Indicator": "#"}
    )


@both
def test_a_column_with_marks_is_never_guessed_and_a_named_one_outlasts_new_points(graded, system):
    said, rows = graded.export(system, SHEETS[system]())
    assert "new column" in said and any(x.startswith(COINS) for x in rows[0]) and marks(rows)["aroy"] == "7"
    marked = ["", "15.33333", "", "3", ""]
    with pytest.raises(CourseError, match="already holds marks"):
        graded.export(system, sheet(system, cells=marked))
    said, rows = graded.export(system, sheet(system, "HW 2", cells=marked), "--column", "hw 2", "--zero-missing")
    assert "15.33 falls to 14" in said and "knew" not in marks(rows) and marks(rows)["bwu"] == "0"
    assert marks(graded.export(system, sheet(system, "HW 2", 90, marked))[1])["aroy"] == "70"


@both
def test_an_excusal_is_neither_a_mark_nor_a_zero(graded, system):
    graded.do("excuse", 2, "knew")
    said, rows = graded.export(system, sheet(system, cells=["Exempt", *BLANK[1:]]), "--zero-missing")
    assert marks(rows) == {"aroy": "14", "slee": "10.4", "bwu": "0"} and said.count("exempt them") == 1
    assert graded.marks(column="final_score")["z_ng"] == ("excused", "")


@pytest.mark.parametrize("system", ["blackboard"])
def test_an_attempt_that_came_after_the_download_gets_no_zero(graded, system):
    cells = ["Needs Grading"] * 4 + ["In Progress"]
    said, rows = graded.export(system, sheet(system, cells=cells), "--zero-missing")
    assert list(marks(rows)) == ["z_ng", "aroy", "slee", "bwu"] and "Blackboard has 'Needs Grading'" in said


@pytest.mark.parametrize(
    ("system", "lines", "cause"),
    [
        ("blackboard", blackboard("Loss [Total Pts: 100 Percentage] |7"), "shown as Percentage"),
        ("blackboard", sheet("blackboard", points=0), "out of 0"),
        ("blackboard", brightspace(), "give it with --brightspace"),
        ("brightspace", blackboard(), "is it Brightspace's"),
        ("brightspace", brightspace("Loss Weighted Grade <Numeric MaxPoints:5>"), "Points grade ticked"),
        ("brightspace", [*brightspace(), "Total,,,,7,15,"], "line 7, has no #"),
        ("brightspace", ["Email,End-of-Line Indicator", "zoe@example.edu,#"], "Key Field"),
    ],
)
def test_a_sheet_that_cannot_take_marks_is_refused_with_the_cause(classes, system, lines, cause):
    with pytest.raises(CourseError, match=cause):
        classes[system].export(system, lines)


@pytest.mark.slow
def test_with_no_roster_or_zone_an_old_download_undoes_nothing_and_the_sheet_finds_its_student(term):
    term.do("release", 2, "--notebook", "heads")
    first = (0, 8, "a.ipynb", term.notebook(double=WRONG_DOUBLE))
    download(term, "brightspace", first, (0, 9, "a.ipynb", term.notebook(why="Because.")))
    download(term, "brightspace", first)
    assert term.export("brightspace", sheet("brightspace"))[1] == []
    assert marks(term.export("brightspace", sheet("brightspace"), "--unfinished")[1]) == {"z_ng": "14"}
