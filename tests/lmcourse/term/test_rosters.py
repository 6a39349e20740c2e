"""Rosters and dates, as people and their programs really write them."""

from datetime import UTC, datetime, timedelta

import pytest

from lmcourse.errors import CourseError
from lmcourse.term.deadlines import LatePolicy, read_time
from lmcourse.term.people import People
from lmcourse.term.roster import import_roster

CLEAN = 'username,name,email\nzng,Zoë Ng,zoe@example.edu\n007,"Ada Núñez",ada@example.edu\n'
STUDENTS = {"zng": ("Zoë Ng", "zoe@example.edu"), "007": ("Ada Núñez", "ada@example.edu")}
SAME = {
    "clean": CLEAN,
    "BOM": "\ufeff" + CLEAN,
    "Windows": CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", ", "),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title rows": "Language models, autumn\nStudent,,\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "ruled lines": CLEAN.replace("\n", "\n---,---,---\n"),
    "a Markdown fence": f"```csv\n{CLEAN}```\n",
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "header case": CLEAN.replace("username,name,email", "USERNAME, Full_Name ,E-Mail"),
    "a row twice": CLEAN + CLEAN,
    "Moodle": "First name,Last name,Username,Email address,Groups\n"
    "Zoë,Ng,zng,ZOE@example.edu,A\nAda,Núñez,007,ada@example.edu,B",
}


def imported(tmp_path, content, people=None, name="roster.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    import_roster(tmp_path / name, people := people or People([]))
    return people


@pytest.mark.parametrize("how", SAME)
def test_a_roster_saved_another_way_is_the_same_roster(tmp_path, how):
    students = imported(tmp_path, SAME[how]).students.values()
    assert {each.id: (each.name, each.keys["email"]) for each in students} == STUDENTS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN.replace(",", "\t").encode("utf-16"), "CSV UTF-8"),
        ("zng,Zoë Ng\n", "no header row"),
        ("name,email\n", "lists no students"),
        (CLEAN + "zng,Zed Ng,zed@example.edu\n", "lines 2 and 4 both have the login zng"),
        ("name\nZoë Ng\nzoë ng\n", "lines 2 and 3 are both"),
        ("id,name\n1.23457E+11,Zoë Ng\n", "rounded an id"),
        ("id,name\n1,Ng, Zoë\n", "line 2, has more cells"),
        ("id,name,Name\n1,a,b\n", "2 columns called"),
    ],
)
def test_a_roster_in_doubt_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(CourseError, match=cause):
        imported(tmp_path, content)


def test_a_workbook_is_told_to_be_saved_as_csv(tmp_path):
    with pytest.raises(CourseError, match="save it as CSV"):
        imported(tmp_path, b"PK", name="roster.XLSX")


def test_canvas_gives_students_and_not_its_rows_of_points(tmp_path):
    rows = 'Student,ID,SIS Login ID,Section,Quiz (5)\n,,,,Manual Posting\n  Points Possible,,,,10\n"Ng, Zoë",41,zng,A,3'
    people = imported(tmp_path, rows, imported(tmp_path, CLEAN))
    assert {each.id: each.on_roster for each in people.students.values()} == {"zng": True, "007": False}
    assert {people.called(label).id for label in ("41", "ZNG", "zoe ng", "Ng, Zoë", "Zoe@example.edu")} == {"zng"}


def test_two_of_one_name_are_never_mixed_up_and_an_id_is_never_a_path(tmp_path):
    people = imported(tmp_path, "id,name\n1,Sam Lee\n2,Sam Lee\n../../x,Kit\n")
    assert list(people.students) == ["1", "2", "_.._x"]
    with pytest.raises(CourseError, match="no one student"):
        people.require("Sam Lee")


@pytest.mark.parametrize(
    "text",
    ["2027-01-31 17:00", "2027/1/31 5pm", "31 Jan 2027 17:00", "31.01.2027 17:00", "Sunday, 31 January 2027, 5:00 PM"],
)
def test_a_time_is_read_however_it_is_spelt(text):
    assert read_time(text, UTC) == datetime(2027, 1, 31, 17, tzinfo=UTC)


def test_a_day_lasts_to_its_end_and_an_offset_counts():
    assert read_time("2027-02-03", None) == datetime(2027, 2, 3, 23, 59, 59)
    assert read_time("2027-02-03T00:00+01:00", UTC) == datetime(2027, 2, 2, 23, tzinfo=UTC)


@pytest.mark.parametrize("text", ["02/03/2027", "Friday", "31 January", "soon", "2027-02-30", "2027-02-03 9:00 UTC+1"])
def test_a_time_in_doubt_is_refused(text):
    with pytest.raises(CourseError, match="write it as"):
        read_time(text, UTC)


@pytest.mark.parametrize(("minutes", "left"), [(-5, 15), (10, 15), (11, 13), (1440, 13), (1441, 11), (4321, 0)])
def test_lateness_costs_a_share_of_full_marks_for_each_day_begun(minutes, left):
    policy, due = LatePolicy(10, grace_minutes=10, most_days=3), datetime(2027, 1, 31, tzinfo=UTC)
    assert policy.applied(15, 20, policy.days_late(due + timedelta(minutes=minutes), due)) == left
