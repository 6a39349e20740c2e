"""Whose each file is in Blackboard's and Brightspace's downloads, and when it came."""

import zipfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from lmcourse.errors import CourseError
from lmcourse.term.assignments import Assignment
from lmcourse.term.deadlines import read_stamp
from lmcourse.term.inbox import open_download
from lmcourse.term.owners import identify
from lmcourse.term.people import People, Student

from classroom import zipped

AT = "attempt_2027-01-31-16-30-00"
WHEN = "Jan 31, 2027 430 PM"
BERLIN = ZoneInfo("Europe/Berlin")


def roster():
    rows = [("z_ng", "Zoë Ng", "Team_1"), ("aroy", "Ada Roy", "Team_1"), ("s1", "Sam Lee", ""), ("s2", "Sam Lee", "")]
    return People(
        Student(login, name, {"login": login, "number": f"n0000{place}"}, on_roster=True, groups=[group])
        for place, (login, name, group) in enumerate(rows)
    )


def receipt(who, title="HW_1", date="Sunday, January 31, 2027 4:30:00 PM EST", comment="None.", files=()):
    listed = "".join(f"\tOriginal filename: {theirs}\n\tFilename: {name}\n\n" for theirs, name in files)
    heading = f"Name: {who}\nAssignment: {title}\nDate Submitted: {date}\nCurrent Grade: Needs Grading\n"
    return f"{heading}\nSubmission Field:\nNone.\n\nComments:\n{comment}\n\nFiles:\n{listed}"


def parcels(tmp_path, files, people=None):
    files = files if isinstance(files, dict) else dict.fromkeys(files, "{}")
    return open_download(zipped(files, tmp_path / "d.zip"), [], tmp_path / "class", people or People([])).parcels


def owners(tmp_path, files, people):
    assignment = Assignment("hw", "02-loss")
    return [each.id for each in identify(parcels(tmp_path, files, people), people, assignment)], assignment


def names(parcel):
    return sorted(file.path.name for file in parcel.files)


@pytest.mark.parametrize("wrapper", ["", "gradebook_LM101_HW_1_2027-02-01-09-00-00/"])
@pytest.mark.parametrize("unzipped", [False, True])
def test_a_receipt_parts_the_title_from_the_username(tmp_path, wrapper, unzipped):
    files = {
        f"HW_1_z_ng_{AT}.txt": receipt("Zoë (Zo) Ng (z_ng)").replace("\n", "\r\n"),
        f"HW_1_z_ng_{AT}_my_{AT}_a.ipynb": "{}",
        f"HW_1_z_ng_{AT}_notes.txt": "",
        f"HW_1_123456_{AT}_a.zip": "",
    }
    path = zipped({wrapper + name: text for name, text in files.items()}, tmp_path / "d.zip")
    if unzipped:
        zipfile.ZipFile(path).extractall(path := tmp_path / "in")
    other, zoe = open_download(path, [], tmp_path / "class", People([])).parcels
    assert (zoe.system, zoe.username, zoe.name, other.username) == ("blackboard", "z_ng", "Zoë (Zo) Ng", "123456")
    assert names(zoe) == [f"my_{AT}_a.ipynb", "notes.txt"] and sorted(zoe.entries) == sorted(list(files)[:3])


def test_with_no_receipts_the_roster_parts_them_and_an_id_will_do(tmp_path):
    assert owners(tmp_path, [f"HW_1_z_ng_{AT}_a.ipynb"], roster())[0] == ["z_ng"]
    assert owners(tmp_path, [f"HW_1_{who}_{AT}_a.ipynb" for who in ("N00001", "new")], roster())[0] == ["aroy", "new"]


def test_a_namesake_with_another_username_is_a_stranger(tmp_path):
    files = {f"HW_1_ada2_{AT}.txt": receipt("Ada Roy (ada2)"), f"HW_1_ada2_{AT}_a.ipynb": "{}"}
    assert owners(tmp_path, files, roster())[0] == ["ada2"]
    assert owners(tmp_path, files, People([Student("ada", "Roy, Ada", on_roster=True)]))[0] == ["ada"]


def test_a_file_that_blackboard_renamed_is_found_by_its_receipt_and_a_comment_claims_none(tmp_path):
    claim = "Files:\n\tOriginal filename: mine.ipynb\n\tFilename: 8f3a.ipynb"
    files = {
        f"HW_1_aroy_{AT}.txt": receipt("Ada Roy (aroy)", files=[("ü.ipynb", "8f3a.ipynb")]),
        f"HW_1_z_ng_{AT}.txt": receipt("Zoë Ng (z_ng)", comment=claim),
        "8f3a.ipynb": "{}",
    }
    assert {x.id: names(x) for x in parcels(tmp_path, files)} == {"aroy": ["ü.ipynb"], "z_ng": ["receipt.txt"]}


@pytest.mark.parametrize(
    "files",
    [
        {f"HW_1_Team_1_{AT}.txt": receipt("Team_1"), f"HW_1_Team_1_{AT}_a.ipynb": "{}"},
        {f"HW_1_Team_1_{AT}.txt": receipt("Ada Roy (aroy)"), f"HW_1_Team_1_{AT}_a.ipynb": "{}"},
        [f"HW_1_Team_1_{AT}_a.ipynb"],
        [f"7-9 - Team_1 - {WHEN}/a.ipynb"],
        [f"7-9 - Team_1 - Ada Roy - {WHEN}/a.ipynb", "8-9 - Team_1 - Zoë Ng - Feb 1, 2027 900 AM/a.ipynb"],
    ],
)
def test_a_groups_work_is_each_members(tmp_path, files):
    found, assignment = owners(tmp_path, files, roster())
    assert found == ["Team_1"] and assignment.authors == {"z_ng": "Team_1", "aroy": "Team_1"}


@pytest.mark.parametrize(
    ("date", "utc"),
    [
        ("Sunday, January 31, 2027 4:30:00 PM EST", "21:30"),
        ("Sunday, January 31, 2027 11:30:00 AM EST", "16:30"),
        ("Sunday, 31 January 2027 16:30:00 o'clock GMT", "16:30"),
        ("Sunday, January 31, 2027 4:30:00 PM GMT+08:00", "08:30"),
        ("zondag 31 januari 2027 16:30:00 uur EET", "14:30"),
        ("Sonntag, 31. Januar 2027 16:30 Uhr MEZ", "15:30"),
        ("", "15:30"),
    ],
)
def test_blackboards_time_is_in_its_receipts_zone_or_else_the_classs(tmp_path, date, utc):
    [parcel] = parcels(tmp_path, {f"HW_1_aroy_{AT}.txt": receipt("Ada Roy (aroy)", date=date)})
    [stamp] = parcel.stamps.values()
    assert read_stamp(stamp, BERLIN) == datetime.fromisoformat(f"2027-01-31 {utc}Z")


@pytest.mark.parametrize("layout", ["/a - 2027 101.ipynb", " - a - 2027 101.ipynb"])
@pytest.mark.parametrize(
    ("date", "time"),
    [
        ("Mar 2, 2027 430 PM", "16:30"),
        ("Mar 2, 2027 0430 PM", "16:30"),
        ("Mar 2, 2027 4_30\u202fPM", "16:30"),
        ("Mar 2, 2027 1205 AM", "00:05"),
        ("Mar 2, 2027 110 AM", "01:10"),
        ("02 March 2027 2027", "20:27"),
        ("2 March, 2027 1205 PM", "12:05"),
        ("2 maart 2027 0005", "00:05"),
        ("2. März 2027 1630", "16:30"),
        ("mars 2 2027 16 h 30", "16:30"),
        ("2 de marzo de 2027 430 p. m.", "16:30"),
        ("2027-03-02 1630", "16:30"),
    ],
)
def test_brightspaces_time_is_read_however_it_is_spelt_and_only_in_a_known_zone(tmp_path, layout, date, time):
    [parcel] = parcels(tmp_path, [f"41-9 - Mary-Ann Ng - {date}{layout}", "index.html"])
    [stamp] = parcel.stamps.values()
    assert (parcel.system, parcel.name, names(parcel)) == ("brightspace", "Mary-Ann Ng", ["a - 2027 101.ipynb"])
    assert read_stamp(stamp, UTC) == datetime.fromisoformat(f"2027-03-02 {time}Z") and read_stamp(stamp, None) is None


@pytest.mark.parametrize(
    ("who", "student"),
    [
        ("Zoe Ng ", "z_ng"),
        ("Ng, Zoë", "z_ng"),
        ("aroy Ada Roy", "aroy"),
        ("s2 Sam Lee", "s2"),
        ("N00002 - Sam Lee", "s1"),
    ],
)
def test_brightspace_names_a_student_with_or_without_an_id(tmp_path, who, student):
    files = [f"HW Download Feb 1, 2027 900 AM/{name}" for name in (f"41-9 - {who} - {WHEN}/a.ipynb", "index.html")]
    assert owners(tmp_path, files, roster())[0] == [student]


def test_brightspaces_namesakes_are_never_guessed(tmp_path):
    found, assignment = owners(tmp_path, [f"41-9 - Sam Lee - {WHEN} - a.ipynb"], roster())
    assert found == ["Sam Lee 41"] and assignment.unplaced == {"Sam Lee 41": ["s1", "s2"]}


def test_a_file_named_like_another_systems_is_still_its_senders(tmp_path):
    files = [f"ng_41_9001_HW_aroy_{AT}_a.ipynb", "roy_42_9002_a.ipynb"]
    assert [(each.system, each.id) for each in parcels(tmp_path, files)] == [("canvas", "41"), ("canvas", "42")]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([f"HW_aroy_{AT}_a.ipynb", f"Quiz_aroy_{AT}_a.ipynb"], "one assignment at a time"),
        ({f"HW_{n}_aroy_{AT}.txt": receipt("Ada Roy (aroy)", f"HW_{n}") for n in (1, 2)}, "one assignment at a time"),
        (["HW_aroy_attempt_2027-02-31-16-30-00_a.ipynb"], "2027-02-31-16-30-00 in .* is not a time"),
        ([f"41-{n} - Ada Roy - {WHEN}/a.ipynb" for n in (8, 9)], "assignments 8 and 9"),
        (["41-9 - Ada Roy - 02-03-2027 1630/a.ipynb"], "02-03-2027 1630' is not clearly one time"),
        (["41-9 - Ada Roy - 2027年3月2日 1630/a.ipynb"], "choose English"),
        (["41-9 - Ada Roy - Mar 2, 2027/a.ipynb"], "not clearly one time"),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_cause(tmp_path, files, cause):
    with pytest.raises(CourseError, match=cause):
        parcels(tmp_path, files)
