"""Each student's own numbers, from the release to the mark."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from lmcourse.errors import CourseError
from lmcourse.grading.slots import fill
from lmcourse.grading.submission import Cell, Notebook
from lmcourse.learner.handing_in import pack
from lmcourse.learner.workfolder import check_paths

from classroom import every_mark, grade, lmcourse, need_sandbox, rows_of, zipped
from sums import SUMS, ZIGZAG, outputs_of, with_id, work_out_sums, worked_from
from support import ROOT, position, save

BOOKS = "total = 94\nproduct = -67487"


@pytest.fixture
def term(term):
    term.sums = term.file("sums.md", SUMS)
    term.said = term.do("release", 2, "--name", "quiz", "--notebook", term.sums)
    term.bundle = term.folder / "release" / "quiz" / "sums.ipynb"
    return term


def worked(term, typed, solve=work_out_sums):
    return worked_from(term.bundle, typed, {"private-sums": solve}, ZIGZAG)


def hand_in(term, **notebooks):
    for student, stored in notebooks.items():
        save(stored, term.inbox / student / "sums.ipynb")
    return term.grade()


def question(term, typed):
    stored = worked(term, typed, lambda question: "")
    return stored["cells"][position(stored, "private-sums-question")]["outputs"][0]["data"]["text/plain"].split("\n")[0]


@pytest.mark.parametrize(
    ("template", "filled"),
    [
        ("<<b>>, $<<b>>$, $$<<b>>$$, `<<b>>`, <<b>>", "−3, $-3$, $$-3$$, `-3`, −3"),
        ("<<0.1 + 0.2>> <<4 / 2>> <<-0.0>> <<100>> <<0.00002>>", "0.3 2 0 100 0.00002"),
        (
            "<<16000:,>> <<-b:+>> <<b:()>> <<-b:()>> <<-b:words>> <<13:words>> <<1 / 8:.2f>>",
            "16,000 +3 (−3) 3 three 13 0.12",
        ),
        ("<<'up' if b > 0 else 'down'>> <<[1, 2, 3][1:][0]>>", "down 2"),
    ],
)
def test_slots_are_filled_as_a_person_writes_numbers(template, filled):
    assert fill(template, {"b": -3}) == filled


@pytest.mark.parametrize(
    "source",
    [
        'student_id = "s17"',
        "student_id='s17'  # mine",
        "student_id = s17",
        '# Me\n  student_id = "s17"\nstudent_id = ""',
    ],
)
def test_an_id_is_read_however_it_is_typed(source):
    assert Notebook([Cell("code", 'student_id = "old"'), Cell("code", source)]).student_id == "s17"


def test_the_bundle_asks_each_id_its_own_question_and_holds_no_answer(term):
    assert "their own by-hand numbers" in term.said and "Import a roster" in term.said
    nbformat.validate(notebook := nbformat.read(term.bundle, 4))
    assert [cell.id for cell in notebook.cells[1:3]] == ["about-your-id", "your-id"]
    questions = [question(term, f"s{n}") for n in range(30)]
    assert (
        len(set(questions)) > 24
        and question(term, " S-7 ") == questions[7]
        and question(term, 17) == question(term, "17")
    )
    assert "type your id in `student_id`" in question(term, " ")
    text = "".join(path.read_text(encoding="utf-8") for path in term.bundle.parent.iterdir())
    assert "Work in columns" in text and not [
        x for x in ("Start from", "311 plus (−217)", "a * b", "You took") if x in text
    ]
    assert not [each for each in questions if work_out_sums(each).split("-")[-1] in text]

    term.do("release", 2, "--name", "quiz", "--due", "2027-01-31")
    assert question(term, "s7") == questions[7]
    term.sums.write_text(SUMS.replace('code="total = a - b"', 'code="total = b - a"'), encoding="utf-8")
    assert "have changed" not in term.do("release", 2, "--name", "quiz") and question(term, "s7") == questions[7]
    assert "nobody should use the earlier bundle" in term.do("release", 2, "--name", "quiz", "--same-numbers")
    assert "What is 311 plus (−217)?" in (text := term.bundle.read_text(encoding="utf-8")) and "student_id" not in text


def test_a_bundles_notebook_never_falls_back_on_the_packages_checks(tmp_path):
    lmcourse("class", "release", 15, "--notebook", 1, "--same-numbers", "--class", tmp_path / "class", "--course", ROOT)
    stored = json.loads((home := next(tmp_path.glob("class/release/*/*.ipynb"))).read_bytes())
    stored["cells"][position(stored, "chain-rule-by-hand")]["source"] = "barked_or_slept = 0.7"
    check = "".join(stored["cells"][position(stored, "chain-rule-by-hand-check")]["source"])
    away = save(stored | {"metadata": {}}, tmp_path / "away" / "mine.ipynb")
    here, there = (outputs_of(check, {"barked_or_slept": 0.7}, x.parent)[0]["data"]["text/plain"] for x in (home, away))
    assert "Form only" in here and "checks for that are not beside it" in there and "0.05" not in there
    with pytest.raises(CourseError, match=r"mine\.ipynb is part of 15-language-models, and the checks"):
        check_paths([away])
    packed = pack("15", away.parent, tmp_path / "out.zip")
    assert packed.checked == [] and "packed, but not checked" in packed.warnings[0] and packed.path.exists()


def test_answers_count_only_under_the_students_own_id_until_the_teacher_accepts_them(term):
    term.roster("username,student id,email", *(f"s{n},90{n},kit{n}@example.edu" for n in range(1, 10)))
    said = hand_in(
        term,
        s1=worked(term, "S1"),
        s2=worked(term, 902, lambda question: work_out_sums(question).replace("= -", "= ")),
        s3=worked(term, "kit3@example.edu", lambda question: BOOKS),
        s4=worked(term, "s1"),
        s5=with_id(worked(term, "s5"), 'student_id = ""'),
        s6=worked(term, "s66"),
        s7=with_id(worked(term, "s77"), 'student_id = "s7"'),
        s8=worked_from(term.bundle, "", {}, ZIGZAG | {"private-sums": BOOKS}),
        s9=worked_from(term.bundle, "", {}, ZIGZAG),
    )
    review, graded = ("needs review", "3"), ("graded", "3")
    expected = {"s1": ("graded", "5"), "s2": ("graded", "4"), "s3": graded, "s9": graded}
    assert term.marks("quiz", "auto_score") == expected | dict.fromkeys(["s4", "s5", "s6", "s7", "s8"], review)
    assert ("s4", "private-sums-check", 0, None, 1) in every_mark(term.folder)
    causes = [
        "'s1', is another student's",
        "is right for the numbers of 's5'",
        "'s66', is not known to be",
        "id was changed",
    ]
    assert all(words in said for words in [*causes, "is right for the book's numbers"])
    assert "The product is negative" in term.page("s2", "quiz") and "book's numbers" in term.page("s3", "quiz")
    assert question(term, 902) in term.page("s2", "quiz") and "another student's" in term.page("s4", "quiz")
    assert work_out_sums(question(term, "kit3@example.edu")).split("-")[-1] not in term.page("s3", "quiz")

    assert "s6: accepted, for 2 of 2" in term.do("accept", "quiz", "s6", "kit5@example.edu")
    term.give("s7", "private-sums", 1.5, name="quiz", notebook="sums")
    term.do("share", "quiz", "s1", "s4")  # Now they are a group, and s1's id will do.
    term.grade("--afresh")
    marks = term.marks("quiz")
    assert [marks[x] for x in ("s4", "s5", "s6", "s7", "s8")] == [*[("graded", "5")] * 3, ("graded", "4.5"), review]
    hand_in(term, s6=worked(term, "s2"))  # It was that one id which was accepted.
    assert "s5: refused, for 0 of 2" in term.do("refuse", "quiz", "s5") and "not accepted" in term.page("s5", "quiz")
    assert [term.marks("quiz")[x] for x in ("s5", "s6")] == [graded, review]
    assert term.do("accept", "quiz", "--all").count("accepted") == 2
    assert [term.marks("quiz")[x][1] for x in ("s5", "s6", "s8")] == ["3", "5", "5"]


def test_a_group_from_moodle_is_known_by_a_members_id_at_the_first_export(term):
    term.roster("username,name,email", "s1,Kit One,a@example.edu", "s2,Kit Two,b@example.edu")
    term.grade(source=zipped({"Team A_7_assignsubmission_file/a.ipynb": worked(term, "s2")}, term.root / "moodle.zip"))
    rows = [
        f"Participant {n},Kit {x},{mail}@example.edu,Team A,,6" for n, x, mail in ((1, "One", "a"), (2, "Two", "b"))
    ]
    _, rows = term.export(
        "moodle", ["Identifier,Full name,Email address,Group,Grade,Maximum grade", *rows], name="quiz"
    )
    assert [row["Grade"] for row in rows] == ["5", "5"]


def test_an_amendment_keeps_everyones_numbers(term):
    hand_in(term, s1=worked(term, "s1"), s2=worked(term, "s2", lambda question: work_out_sums(question) + " + 1"))
    with pytest.raises(CourseError, match="has been graded"):
        term.do("release", 2, "--name", "quiz", "--same-numbers")
    term.sums.write_text(SUMS.replace("a * b\n", "a * b + 1\n").replace("301, 399", "401, 499"), encoding="utf-8")
    assert "now differ in private-sums" in term.grade()
    term.do("amend", "quiz")
    assert term.marks("quiz") == {"s1": ("graded", "4"), "s2": ("graded", "5")}
    a = int(question(term, "s1").split()[2])
    broken = SUMS.replace("a * b\n", f"a * b + 0 // (a - {a})\n")
    term.sums.write_text(broken, encoding="utf-8")
    with pytest.raises(CourseError, match="private-sums gives ZeroDivisionError"):
        term.do("amend", "quiz")
    renamed = SUMS.replace('"a": (', '"c": (').replace("<<a>>", "<<c>>").replace("= a ", "= c ")
    term.sums.write_text(renamed, encoding="utf-8")
    with pytest.raises(CourseError, match="given numbers for private-sums that it no longer declares"):
        term.do("amend", "quiz")


def test_own_numbers_that_are_marked_on_other_ones_go_to_review(term):
    stored = worked(term, "s1")
    for name, options, cause in [("same", ["--same-numbers"], "marked on the book's"), ("resit", [], "is from 'quiz'")]:
        here = ["--class", term.root / name]
        lmcourse(
            "class", "release", 2, "--name", name, "--notebook", term.sums, *options, *here, "--course", term.course
        )
        grade(save(stored, term.inbox / "s1" / "a.ipynb").parents[1], term.root / name, term.course)
        [row] = rows_of(term.root / name / "grades.csv")
        assert row["status"] == "needs review" and cause in row["notes"]


def test_submit_warns_of_no_id_and_of_one_that_was_changed(term):
    shutil.copytree(term.bundle.parent, home := term.root / "home")

    def warnings(stored):
        save(stored, home / "sums.ipynb")
        return " ".join(pack("quiz", home, term.inbox / "s1" / "a.zip").warnings)

    assert "has no id" in warnings(with_id(worked(term, "s1"), 'student_id = "..."'))
    assert "the id 's1', which must be yours" in (said := warnings(worked(term, "s1"))) and "shows numbers" not in said
    assert "exercise 1 shows numbers that are not those of 's1'" in warnings(
        with_id(worked(term, "s11"), "student_id = 's1'")
    )
    assert "id was changed" in term.grade()


def test_gradescope_shows_the_visible_checks_at_once_and_the_marks_after_the_due_date(term):
    need_sandbox()
    term.roster("username,email", "s1,kit@example.edu", "s2,other@example.edu")
    term.do("gradescope", "quiz", "--out", term.root / "a.zip")
    zipfile.ZipFile(term.root / "a.zip").extractall((root := term.root / "autograder") / "source")
    save({"users": [{"email": "Kit@example.edu", "id": 4, "name": "Kit"}]}, root / "submission_metadata.json")

    def results(stored):
        save(stored, root / "submission" / "a.ipynb")
        settings = {"PATH": os.defpath, "AUTOGRADER_ROOT": str(root), "AUTOGRADER_PYTHON": sys.executable}
        subprocess.run([shutil.which("bash"), root / "source" / "run_autograder"], env=settings, check=True)
        found = json.loads((root / "results" / "results.json").read_bytes())
        assert {test["visibility"] for test in found["tests"] if test["max_score"]} == {"after_due_date"}
        return found["score"], [found["output"], *(test for test in found["tests"] if test["visibility"] == "visible")]

    guesses = {"private-sums": BOOKS, "private-zigzag": "def zigzag(x): return 82"}
    right, wrong = results(worked(term, "s1")), results(worked_from(term.bundle, "s1", {}, guesses))
    assert (right[0], wrong[0]) == (5, 0) and right[1] == wrong[1] and len(right[1]) == 3  # Guessing shows nothing.
    score, shown = results(worked(term, "s2"))
    assert score == 3 and "'s2', is not known to be" in shown[0]
