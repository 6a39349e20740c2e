"""Whose work it is in Moodle's download, and how late."""

import time

import pytest

from lmcourse.errors import CourseError

from classroom import zipped
from coins import WRONG_DOUBLE

pytestmark = pytest.mark.slow
HEADER = "Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (submission),Feedback comments"
ROSTER = ["First name,Last name,Email address", "Sam,Lee,one@x.edu", "Sam,Lee,two@x.edu", "Ada,Roy,ada@x.edu"]
ON_TIME, A_DAY_LATE = "Sunday, 31 January 2027, 4:30 PM", "Monday, 1 February 2027, 9:00 AM"


def row(number, name, email, when=ON_TIME, status="Submitted for grading", most="9.00", comment=""):
    return f'Participant {number},{name},{email},"{status}",,{most},"{when}",{comment}'


def download(term, **folders):
    files = {f"{folder}_assignsubmission_file/a.ipynb": term.notebook(**changes) for folder, changes in folders.items()}
    return term.grade(source=zipped(files, term.root / "moodle.zip"))


def grades_of(exported):
    return [each["Grade"] for each in exported[1]]


@pytest.fixture
def term(term, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    term.roster(*ROSTER)
    term.do("late", "--percent", 10)
    term.do("release", 2, "--notebook", "heads", "--due", "2027-01-31 17:00+01:00")
    yield term
    monkeypatch.undo()
    time.tzset()


def test_the_zone_is_asked_for_once_and_the_times_are_kept(term):
    download(term, **{"Ada Roy_3": {}})
    lines = [HEADER, row(3, "Ada Roy", "ada@x.edu")]
    with pytest.raises(CourseError, match="--timezone"):
        term.export("moodle", lines)
    assert not (term.root / "out.csv").exists()
    assert grades_of(term.export("moodle", lines, "--timezone", "europe/berlin")) == ["7"]
    assert grades_of(term.export("moodle", [HEADER, row(3, "Ada Roy", "ada@x.edu", A_DAY_LATE)])) == ["6.1"]
    download(term, **{"Ada Roy_3": {}})
    assert term.rows()["ada@x.edu"]["days_late"] == "1"


def test_a_due_date_that_was_typed_before_the_zone_was_known_is_in_that_zone(term):
    term.do("release", 2, "--due", "2027-01-31 17:00")
    download(term, **{"Ada Roy_3": {}})
    assert grades_of(
        term.export("moodle", [HEADER, row(3, "Ada Roy", "ada@x.edu")], "--timezone", "America/New_York")
    ) == ["7"]


def test_moodles_own_extension_counts_and_the_rest_of_its_sheet_is_left_as_it_is(term):
    download(term, **{"Ada Roy_3": {}})
    status = "Submitted for grading - Extension granted until: Monday, 1 February 2027, 5:00 PM - Graded"
    lines = [
        HEADER,
        row(3, "Ada Roy", "ada@x.edu", A_DAY_LATE, status, "100.000", "- see line 3"),
        row(4, "=1+1", "", "-"),
    ]
    _, (ada, other) = term.export("moodle", lines, "--timezone", "+01:00")
    assert (ada["Grade"], ada["Feedback comments"], other["Full name"]) == ("77.78", "- see line 3", "'=1+1")


@pytest.mark.parametrize("both", [True, False])
def test_namesakes_keep_their_own_marks_and_extensions(term, both):
    term.do("timezone", "Europe/Berlin")
    term.do("extend", 2, "two@x.edu", "2027-02-02")
    download(term, **{"Sam Lee_8": {"double": WRONG_DOUBLE}} | ({"Sam Lee_7": {}} if both else {}))
    assert term.marks() == {
        "ada@x.edu": ("missing", ""),
        "one@x.edu": ("needs review", ""),
        "two@x.edu": ("needs review", ""),
    }
    assert "Sam Lee 8: 4 to 2" in term.do("amend", 2, "--skip", "pair", "--dry-run")
    lines = [HEADER, row(7, "Sam Lee", "one@x.edu", A_DAY_LATE), row(8, "Sam Lee", "two@x.edu", A_DAY_LATE)]
    assert grades_of(term.export("moodle", lines, "--zero-missing")) == ["6.1" if both else "0", "4"]
    download(term, **{"Sam Lee_8": {}})
    assert term.marks(column="final_score") == {
        "ada@x.edu": ("missing", ""),
        "one@x.edu": ("graded", "6.1") if both else ("missing", ""),
        "two@x.edu": ("graded", "7"),
    }


def test_a_namesake_who_joined_late_does_not_give_their_mark_away(term):
    download(term, **{"Ada Roy_4": {}})
    lines = [HEADER, row(3, "Ada Roy", "ada@x.edu", "-"), row(4, "Ada Roy", "new@x.edu")]
    assert grades_of(term.export("moodle", lines, "--timezone", "UTC")) == ["", "6.1"]
    assert term.marks()["ada@x.edu"] == ("missing", "")


@pytest.mark.parametrize("known", [False, True])
def test_a_groups_number_is_no_participants(term, known):
    if known:
        term.roster(
            *(
                f"{line},{groups}"
                for line, groups in zip(ROSTER, ["Groups", "Blue", '"Lab A, Red"', "Red"], strict=True)
            )
        )
    download(term, Red_7={}, Blue_8={"double": WRONG_DOUBLE})
    expected = {"ada@x.edu": ("graded", "7"), "one@x.edu": ("graded", "4"), "two@x.edu": ("graded", "7")}
    assert (term.marks() == expected) == known
    rows = [
        row(7, "Sam Lee", "one@x.edu") + ",Blue",
        row(8, "Sam Lee", "two@x.edu") + ",Red",
        row(9, "Ada Roy", "ada@x.edu") + ",Red",
    ]
    assert grades_of(term.export("moodle", [f"{HEADER},Group", *rows], "--zero-missing", "--timezone", "+01:00")) == [
        "4",
        "7",
        "7",
    ]
    assert term.marks() == expected


def test_the_teachers_word_on_whose_work_it_is_outlasts_the_sheets(term):
    download(term, **{"Ada Roy_3": {"double": WRONG_DOUBLE}})
    term.hand_in("one@x.edu")
    term.grade()
    term.do("share", 2, "ada@x.edu", "one@x.edu")
    assert grades_of(term.export("moodle", [HEADER, row(3, "Ada Roy", "ada@x.edu", "-")])) == ["7"]


def test_a_sheet_without_groups_gives_no_participant_a_groups_mark(term):
    download(term, Roy_7={})
    lines = [HEADER, row(7, "Ada Roy", "ada@x.edu", "-", comment="Roy")]
    assert grades_of(term.export("moodle", lines)) == [""]
    with pytest.raises(CourseError, match="may be that of someone"):
        term.export("moodle", lines, "--zero-missing")


def test_blind_marking_goes_by_the_numbers(term):
    download(term, Participant_7={}, Participant_8={"double": WRONG_DOUBLE})
    lines = ["Identifier,Status,Grade,Maximum grade", *(f"Participant {n},No submission,,9" for n in (8, 7, 9))]
    exported = term.export("moodle", lines)
    assert grades_of(exported) == ["4", "7", ""] and "Participant 9: missing" in exported[0]
    named = [HEADER, row(7, "Ada Roy", "ada@x.edu", "-"), row(8, "Sam Lee", "two@x.edu", "-")]
    assert grades_of(term.export("moodle", named)) == ["7", "4"] and len(term.marks()) == 3


def test_a_worksheet_in_another_language(term):
    download(term, **{"Ada Roy_3": {}})
    lines = ["ID;Vollständiger Name;Status;Bewertung;Bestwertung", "Teilnehmer/in3;Ada Roy;Abgegeben;;10,00"]
    assert term.export("moodle", lines, "--column", "Bewertung")[1][0]["Bewertung"] == "7,78"


def test_a_student_who_hands_in_and_leaves_stops_no_zero(term):
    download(term, **{"Ada Roy_3": {}, "Gone Away_5": {}})
    lines = [HEADER, row(3, "Ada Roy", "ada@x.edu", "-"), row(7, "Sam Lee", "one@x.edu", "-")]
    assert grades_of(term.export("moodle", lines, "--zero-missing")) == ["7", "0"]


def test_a_timestamp_is_read_in_the_zone_that_it_names_or_goes_to_the_teacher(term):
    term.hand_in("ada@x.edu", at="2027-01-31 11:30:00 EST")
    term.hand_in("one@x.edu", at="2027-01-31 11:30:00 CST")  # Chicago's, Havana's or Shanghai's.
    term.grade()
    assert term.rows()["ada@x.edu"]["days_late"] == "1" and term.marks()["one@x.edu"] == ("needs review", "7")
    term.do("timezone", "Asia/Shanghai")
    assert term.marks(column="days_late")["one@x.edu"] == ("graded", "0")
