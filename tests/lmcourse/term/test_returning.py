"""Giving pages back. Canvas and Moodle are small models of their importers' rules, and nbgrader is the real one."""

import html
import io
import os
import shutil
import stat
import sys
import zipfile
from dataclasses import replace

import nbformat
import pytest
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeFetchAssignment, ExchangeFetchFeedback, ExchangeSubmit

from lmcourse.errors import CourseError
from lmcourse.term.opening import open_class

from classroom import feedback, rows_of, zipped
from coins import COINS, HEADS, WRONG_DOUBLE
from support import CHAPTER, RELEASED, save, words_in

WRONG, UNMARKED = {"double": WRONG_DOUBLE}, {"why": "Because of $x^2$."}
HEADER = "Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (submission),Feedback comments"


def files_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def returned(term, kind):
    return files_of(term.folder / "returned" / f"{COINS}-{kind}.zip")


def canvas_shows(files, uploads, groups):
    """The page that each user can open. `uploads` has the name of each (user, attachment), and `groups` the users."""
    shown = {}
    for name, content in files.items():
        group = next((each for each in groups if name.startswith(f"{each}_")), None)
        words = [word for word in name.removeprefix(f"{group}_").split("_") if word != "LATE"]
        user, attachment = words[1:3] if words[0] == "anon" else [word for word in words if word.isdigit()][:2]
        assert not words[-1].startswith("link")
        if uploads[user, attachment].endswith(".zip"):  # It is saved under the name of their own upload.
            [page] = (each.decode() for each in files_of(io.BytesIO(content)).values())
        else:
            nbformat.validate(notebook := nbformat.reads(content.decode(), 4))
            page = notebook.cells[0].outputs[0].data["text/html"]
        for reader in next((users for users in groups.values() if user in users), [user]):
            assert reader not in shown
            shown[reader] = page
    return shown


def moodle_shows(files, readers):
    """`readers` has the users for each number: a participant's or, in an assignment for groups, a group's."""
    shown = {}
    for name, content in files.items():
        _, number, kind, plugin, file = name.split("_", 4)
        assert (kind, plugin, file) == ("assignsubmission", "file", f"{COINS}-feedback.html") and name[0] not in ".~"
        assert shown.keys().isdisjoint(readers[number])
        shown |= dict.fromkeys(readers[number], content.decode())
    return shown


def nothing_for(said):
    lines = [x.removeprefix("Nothing for ").split(": ", 1) for x in said.splitlines() if x.startswith("Nothing for ")]
    return {name: why for names, why in lines for name in names.split(", ")}


def from_moodle(term, folders):
    files = {f"{name}_assignsubmission_file/a.ipynb": term.notebook(**changes) for name, changes in folders.items()}
    term.grade(source=zipped(files, term.root / "moodle.zip"))


def row(number, name, student, when="Sunday, 31 January 2027, 4:30 PM", comment=""):
    return f'Participant {number},{name},{student}@x.edu,Submitted,3.00,9.00,"{when}",{comment}'


@pytest.fixture
def week(term):
    term.do("timezone", "UTC")
    term.do("late", "--percent", 10)
    term.do("release", 2, "--notebook", "heads", "--due", "2027-01-31 17:00")
    return term


def test_canvas_shows_nobody_a_page_but_their_own_or_their_groups(week):
    groups = {4: "Lab 1", 5: "Lab 1"}
    students = [f"s{n},Student {chr(96 + n)}x,{n},{groups.get(n, '')}" for n in range(1, 15)]
    week.roster("username,name,canvas user id,group", *students)
    right, wrong = week.notebook(), week.notebook(**WRONG)
    files = {
        "axstudent_1_901_my_link.ipynb": right,
        "bxstudent_LATE_2_902_notes.txt": "",
        "bxstudent_LATE_2_903_week.zip": zipped({"a.ipynb": wrong}),
        "cxstudent_3_904_a.ipynb": week.notebook(**UNMARKED),
        "lab_1_4_905_a.ipynb": wrong,
        "studentfxandstudentgx_6_906_a.ipynb": right,  # A group that the roster does not have.
        "hxstudent_8_907_a.ipynb": right,  # A group that is graded individually.
        "ixstudent_9_907_a.ipynb": right,
        "jxstudent_10_908_a.ipynb": right,
        "anon_Ab3_909_a.ipynb": "cut short",
        "nxstudent14_question_7_910_a.ipynb": right,
    }
    week.grade(source=zipped(files, week.root / "canvas.zip"))
    with open_class(week.folder) as folder:
        folder.assignments[COINS].handed_in |= dict.fromkeys(["s2", "s4", "s5", "s6"], "2027-02-02T09:00+00:00")
        folder.assignments[COINS].excused.append("s5")
    week.do("share", COINS, "s11", "s1")
    week.do("drop", "s10")
    uploads = {("1", "901"): "my_link.ipynb", ("2", "903"): "week.zip", ("2", "902"): "notes.txt"}
    uploads |= dict.fromkeys([("3", "904"), ("4", "905"), ("6", "906"), ("Ab3", "909")], "a.ipynb")
    teams = {"lab_1": ["4", "5"], "studentfxandstudentgx": ["6", "7"], "pair": ["8", "9"]}

    said = week.do("return", COINS)
    shown = canvas_shows(returned(week, "canvas"), uploads, teams)
    assert set(shown) == {"1", "2", "4", "5", "6", "7", "Ab3"} and "Re-Upload Submissions" in said
    assert shown["2"] == feedback(week.folder, "s2", COINS) and "days late" in words_in(shown["2"])
    assert "Student ax" in shown["1"] and "7 of 9" in words_in(shown["1"]) and "4 of 9" in words_in(shown["5"])
    assert "days late" in week.page("s4") and "excused" in week.page("s5")
    for page in (words_in(shown[user]) for user in "4567"):
        assert not [word for word in ("days late", "excused", "Student ") if word in page]
    reasons = {"s3": "marking", "s7": "no hand-in", "s8": "group", "s9": "group", "s10": "roster", "s11": "yourself"}
    reasons |= {"s12": "no hand-in", "s13": "no hand-in", "s14": "quiz"}
    assert {name: reasons[name] in why for name, why in nothing_for(said).items()} == dict.fromkeys(reasons, True)

    week.do("return", COINS, "--unfinished")
    assert set(canvas_shows(returned(week, "canvas"), uploads, teams)) == {*shown, "3"}
    [(user, page)] = canvas_shows(returned(week, "canvas-changed"), uploads, teams).items()
    assert user == "3" and "run this cell to see the formula" in page and "<math" not in page
    assert "Nothing in it has changed" in week.do("return", COINS, "--unfinished", "--canvas")
    week.do("return", COINS, "--pages", "--out", week.root / "all.zip")
    assert files_of(week.root / "all.zip")["s11.html"].decode() == feedback(week.folder, "s11", COINS)


def test_moodle_gets_each_namesake_their_own_page_and_keeps_the_teachers_comments(week):
    week.roster("username,name,email", "s1,Same Name,s1@x.edu", "s2,Same Name,s2@x.edu", "s3,~Third One,s3@x.edu")
    from_moodle(week, {"Same Name_11": {}, "Same Name_12": WRONG, "~Third One_13": {}, "Fourth One_14": {}})
    readers = {"11": ["s2"], "12": ["s1"], "13": ["s3"], "14": ["s4"]}
    said = week.do("return", COINS, "--unfinished")
    assert set(moodle_shows(returned(week, "moodle"), readers)) == {"s3", "s4"}
    assert "namesake" in nothing_for(said)["s1"] and "No page shows a late penalty" in said

    def fill(*comments):
        rows = [row(12, "Same Name", "s1", "Monday, 1 February 2027, 9:00 AM"), row(11, "Same Name", "s2")]
        rows += [row(14, "=Fourth One", "s4")]
        lines = [f'{line}"{comment}"' for line, comment in zip(rows, comments, strict=True)]
        said = week.do("return", COINS, "--moodle", week.file("sheet.csv", HEADER, *lines))
        return said, rows_of(week.folder / "returned" / f"{COINS}-moodle-worksheet.csv")

    with open_class(week.folder) as folder:
        items = folder.assignments[COINS].items
        items[1] = replace(items[1], title="Is x<b & y?")
    said, rows = fill("", "- see me", "")
    shown = moodle_shows(returned(week, "moodle"), readers)
    assert all(shown[each] == feedback(week.folder, each, COINS) for each in ("s1", "s2"))
    assert "4 of 9" in words_in(shown["s1"]) and "7 of 9" in words_in(shown["s2"])
    late = "You scored 4 of 9. It was 1 day late, so it counts as 3.1. Look again at: Is x&lt;b &amp; y?; Why."
    comments = [each["Feedback comments"] for each in rows]
    assert comments == [late, "- see me", "You scored 7 of 9. Look again at: Why."]
    assert {each["Grade"] for each in rows} == {"3.00"} and rows[2]["Full name"] == "'=Fourth One"
    assert "left as they are for s2" in said and "No comment for s3" in said and "feedback files in a zip" in said

    week.do("extend", COINS, "s1", "2027-02-05")
    _, rows = fill(html.unescape(late), "", edited := comments[2].replace("7", "8"))
    assert "late" not in rows[0]["Feedback comments"] and rows[2]["Feedback comments"] == edited

    before = (week.folder / "class.json").read_bytes()
    for message, lines in {
        "--comments": [HEADER.replace("Feedback comments", "Online text"), row(11, "Same Name", "s2")],
        "another assignment's": [HEADER, row(91, "Other Person", "s9")],
    }.items():
        with pytest.raises(CourseError, match=message):
            week.do("return", COINS, "--moodle", week.file("sheet.csv", *lines))
    assert (week.folder / "class.json").read_bytes() == before


def test_moodles_groups_share_a_page_unless_their_number_is_an_outsiders(week):
    from_moodle(week, {"Red_70": {}, "Blue_2": WRONG, "Default group": {}})
    rows = [row(1, "First One", "s1", "Monday, 1 February 2027, 9:00 AM") + ",Red", row(2, "Second One", "s2") + ",Red"]
    rows += [row(3, "Third One", "s3") + ",Blue", row(4, "Fourth One", "s4") + ",Default group"]
    said = week.do("return", COINS, "--moodle", week.file("sheet.csv", f"{HEADER},Group", *rows))
    shown = moodle_shows(returned(week, "moodle"), {"70": ["s1", "s2"]})
    assert "7 of 9" in words_in(shown["s2"]) and "day late" not in words_in(shown["s2"]) and "One" not in shown["s2"]
    comments = [x["Feedback comments"] for x in rows_of(week.folder / "returned" / f"{COINS}-moodle-worksheet.csv")]
    assert ["late" in each for each in comments] == [True, False, False, False] and all(comments)
    assert "Second One" in nothing_for(said)["Third One"] and "default group" in nothing_for(said)["Fourth One"]


def test_blind_marking_goes_by_the_numbers_and_other_systems_by_their_own_rules(week):
    from_moodle(week, {"Participant_11": {}, "Participant_12": WRONG})
    week.do("return", COINS)
    shown = moodle_shows(returned(week, "moodle"), {"11": ["Participant 11"], "12": ["Participant 12"]})
    assert shown == {each: feedback(week.folder, each, COINS) for each in ("Participant 11", "Participant 12")}

    def came_from(system):
        with open_class(week.folder) as folder:
            for number, result in enumerate(folder.results(COINS).values()):
                folder.keep(replace(result, system=system, entries=[f"5{number}-900 - A - Jan 31, 2027 430 PM"]))
        return week.do("return", COINS)

    assert "Add Feedback Files" in came_from("brightspace")
    page = returned(week, "brightspace")[f"51-900 - A - Jan 31, 2027 430 PM/{COINS}-feedback.html"]
    assert page.decode() == shown["Participant 12"]
    assert "Blackboard" in came_from("blackboard")
    assert returned(week, "pages") == {f"{name}.html": page.encode() for name, page in shown.items()}
    for options, message in [
        (["--canvas"], "none of 02-loss came in a download from Canvas"),
        (["--canvas", "--pages"], "only one"),
        (["--out", week.folder / "class.json"], "must end in .zip"),
    ]:
        with pytest.raises(CourseError, match=message):
            week.do("return", COINS, *options)


def test_a_class_from_the_first_release_gets_its_pages_and_is_told_how_to_get_an_upload(term):
    zipfile.ZipFile(RELEASED / "class.zip").extractall(term.root)
    said = term.do("return", CHAPTER)
    pages = files_of(term.folder / "returned" / f"{CHAPTER}-pages.zip")
    assert pages["late.html"].decode() == feedback(term.folder, "late")
    assert "grade that download again" in said and "marking" in nothing_for(said)["rewrote"]
    with pytest.raises(CourseError, match="grade that download again"):
        term.do("return", CHAPTER, "--canvas")


@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange on Windows")
def test_nbgrader_fetches_each_student_their_own_page_on_the_work_that_was_graded(week, monkeypatch):
    (exchange := week.root / "exchange").mkdir()
    week.roster("username,name", "s1,First One", "s2,Second One", "s3,Third One", "s4,Fourth One", "s5,Fifth One")
    week.do("release", 2, "--exchange", exchange)

    def run(action, login):
        (home := week.root / login).mkdir(exist_ok=True)
        monkeypatch.setattr(f"{action.__module__}.get_username", lambda: login, raising=False)
        course = CourseDirectory(course_id="lmcourse", assignment_id=COINS)
        action(course, Authenticator(), root=str(exchange), cache=str(home / "cache"), assignment_dir=str(home)).start()

    def submit(login, **changes):
        if not (week.root / login).exists():
            run(ExchangeFetchAssignment, login)
        save(week.notebook(**changes), week.root / login / COINS / f"{HEADS}.ipynb")
        run(ExchangeSubmit, login)
        return max(exchange.glob(f"lmcourse/inbound/{login}+*"))

    def fetch(login):
        run(ExchangeFetchFeedback, login)
        pages = (week.root / login / COINS).glob("feedback/*/*.html")
        return {path.parent.name: path.read_text(encoding="utf-8") for path in pages}

    submit("s1", **WRONG)
    first, second, third = submit("s1"), submit("s2", **WRONG), submit("s3", **UNMARKED)
    shutil.copy(third / "submission_secret.txt", submit("s4"))
    week.do("collect", COINS, "--exchange", exchange)
    week.grade(source=week.folder / "submitted")
    week.do("share", COINS, "s5", "s1")
    later = {submit("s2"), submit("firstone")}  # That login is no more than a spelling of someone's name.
    real = type(exchange).stat

    def a_minute_on(path, **options):
        found = real(path, **options)
        return os.stat_result([*found[:9], found.st_ctime + 60]) if path in later else found

    monkeypatch.setattr(type(exchange), "stat", a_minute_on)
    (target := exchange / "lmcourse" / "feedback").mkdir(0o755)
    umask = os.umask(0o077)
    try:
        said = week.do("return", COINS, "--exchange", exchange)
    finally:
        os.umask(umask)
    for login, submission in {"s1": first, "s2": second}.items():
        assert fetch(login) == {submission.name.split("+")[2]: feedback(week.folder, login, COINS)}
    assert fetch("s3") == fetch("s4") == fetch("firstone") == {}
    assert set(nothing_for(said)) == {"s3", "s4", "s5"} and "s2 has submitted again" in said
    assert [stat.S_IMODE(path.stat().st_mode) for path in [target, *target.iterdir()]] == [0o711, 0o644, 0o644]
