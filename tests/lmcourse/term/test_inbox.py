"""Whose files are whose, in a folder or in what an LMS gives."""

import zipfile

import pytest

from lmcourse.errors import CourseError
from lmcourse.grading import archives
from lmcourse.grading.student_files import survey
from lmcourse.term import inbox
from lmcourse.term.people import People

from classroom import NAME, worked, zipped
from support import CHAPTER, sheet_of


def parcels(tmp_path, names):
    path = zipped(dict.fromkeys(names, "{}"), tmp_path / "download.zip")
    return inbox.open_download(path, [CHAPTER], tmp_path / "class", People([])).parcels


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("ngzoë_41_9001_1-prediction.ipynb", ("canvas", "41", "ngzoë", False)),
        ("ngzoë_LATE_41_9001_week_3_2_final.ipynb", ("canvas", "41", "ngzoë", True)),
        ("LATE_anon_x7Yz2_9001_a.ipynb", ("canvas", "anon_x7Yz2", "", True)),
        ("Zoë Ng_310_assignsubmission_file/a.ipynb", ("moodle", "310", "Zoë Ng", False)),
        ("Zoë Ng_310_assignsubmission_file_/a.ipynb", ("moodle", "310", "Zoë Ng", False)),
        ("Zoë Ng_310_assignsubmission_file_a.ipynb", ("moodle", "310", "Zoë Ng", False)),
        ("one_student101_question_55_9001_a.ipynb", ("canvas", "101", "one_student", False)),
        ("lab_1_101_9001_a.ipynb", ("canvas", "101", "lab_1", False)),
        ("lab_1_LATE_101_9001_a.ipynb", ("canvas", "101", "lab_1", True)),
        ("ngzoë_41_9001_1_prediction.ipynb", ("canvas", "41", "ngzoë", False)),
        ("ngzoë_41_9001_hw1_question_2_3_a.ipynb", ("canvas", "41", "ngzoë", False)),
        ("ngzoë_41_9001_x_7_assignsubmission_file_a.ipynb", ("canvas", "41", "ngzoë", False)),
        ("Default group_assignsubmission_file/a.ipynb", ("moodle", "Default group", "Default group", False)),
        ("__a/a.ipynb", ("", "__a", "__a", False)),
        ("zng\\week 3\\a.ipynb", ("", "zng", "zng", False)),
    ],
)
def test_a_files_name_says_whose_it_is(tmp_path, name, owner):
    [parcel] = parcels(tmp_path, [name, "__MACOSX/._a", "index.html"])
    assert (parcel.system, parcel.id, parcel.name, parcel.late) == owner and len(parcel.files) == 1


def test_another_systems_files_are_read_once_they_are_in_students_folders(tmp_path):
    names = [f"{student}/HW_{student}_attempt_2027-01-31-16-30-00_a.ipynb" for student in ("ada", "bo")]
    assert [each.id for each in parcels(tmp_path, names)] == ["ada", "bo"]


def test_the_folder_round_a_zipped_class_is_no_student(tmp_path):
    assert [each.id for each in parcels(tmp_path, ["all/ada/a.ipynb", "all/bo/a.ipynb"])] == ["ada", "bo"]


@pytest.mark.parametrize(
    "names",
    [
        ["lab_1_101_9001_a.ipynb", "team_1_102_9002_a.ipynb"],
        ["one_student101_question_55_9001_a.ipynb", "two_student102_question_55_9002_a.ipynb"],
        ["submissions/ada_101_9001_a.ipynb", "submissions/bo_102_9002_a.ipynb"],
    ],
)
@pytest.mark.parametrize("unzipped", [False, True])
def test_two_students_never_become_one(tmp_path, names, unzipped):
    path = zipped(dict.fromkeys(names, "{}"), tmp_path / "download.zip")
    if unzipped:
        zipfile.ZipFile(path).extractall(path := tmp_path / "in")
    assert [each.id for each in inbox.open_download(path, [], tmp_path / "class", People([])).parcels] == ["101", "102"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["HW_1_123456_attempt_2027-01-31-16-30-00_a.ipynb"], "could be '1_123456' or '123456'"),
        (["ada_101_9001_a.ipynb", "bo_101_9002_a.ipynb"], "the same number"),
        ([f"{CHAPTER}/a.ipynb"], "not one student's folder"),
        (["cy/a.ipynb", "more/ada_101_9001_a.ipynb", "more/bo_102_9002_a.ipynb"], "not one student's folder"),
        (["ada.ipynb", "bo.ipynb"], "belongs to no student"),
    ],
)
def test_a_download_that_is_not_understood_is_refused(tmp_path, names, cause):
    with pytest.raises(CourseError, match=cause):
        parcels(tmp_path, names)


@pytest.mark.parametrize("name", ["../a.ipynb", "ada/../../a.ipynb", "/ada/a.ipynb", "C:\\a.ipynb", "..\\a.ipynb"])
def test_a_path_outside_the_folder_is_refused(tmp_path, name):
    with pytest.raises(CourseError, match="outside its own folder"):
        parcels(tmp_path, ["bo/a.ipynb", name])


@pytest.mark.parametrize("limit", [archives.Limit(1, 100), archives.Limit(100, 3)])
def test_a_zip_past_a_limit_is_refused_before_any_of_it_is_unpacked(tmp_path, monkeypatch, limit):
    path = zipped({"ada/a.ipynb": "{}", "bo/a.ipynb": "{}"}, tmp_path / "download.zip")
    monkeypatch.setattr(inbox, "WHOLE_CLASS", limit)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(CourseError, match="unpacks to more than"):
        inbox.open_download(path, [CHAPTER], tmp_path / "class", People([]))


def test_a_students_bad_zip_or_link_costs_only_that_file(tmp_path):
    zipped({"../a.ipynb": worked()}, tmp_path / "ada" / "outside.zip")
    zipped({"a.ipynb": bytes(archives.ONE_STUDENT.size + 1)}, tmp_path / "ada" / "huge.zip")
    good = zipped({"a.ipynb": worked()}, tmp_path / "ada" / "good.zip")
    (tmp_path / "ada" / "link.zip").symlink_to(good)
    hand_in = survey(archives.folder_files(tmp_path / "ada"), [sheet_of(NAME)])
    assert "outside" in hand_in.broken["outside.zip"] and "200 MB" in hand_in.broken["huge.zip"]
    assert [str(copy.file.path) for copy in hand_in.copies[CHAPTER, NAME]] == ["good.zip/a.ipynb"]
