"""Thirty students and two chapters, from the roster to the sheets: one through Canvas, and one through Moodle."""

import json
import zipfile
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from lmcourse.errors import CourseError

from classroom import (
    FULL,
    NAME,
    RIGHT,
    WRITTEN,
    feedback,
    free_port,
    grade,
    grades,
    lmcourse,
    logged,
    mistaken,
    rows_of,
    running,
    small_course,
    worked,
    zipped,
)
from notebook_use import private_jupyter
from support import CHAPTER, TASKS, full_marks, notebook, run, save, solutions, words_in

pytestmark = pytest.mark.slow
EARLY, ADAM = "03-optimisers", solutions("optimisers", "03-optimisers")
EARLY_FULL = full_marks("optimisers", EARLY)
SURNAMES = [f"{first}{last}" for first in ("Ná", "Bo", "Ke", "Lü", "Ti", "Sa") for last in ("l", "m", "n", "r", "s")]
ESSAY = "Neither. <script>document.title='ran'</script> ![x](y) $a$"
LATE, EXTENDED, ABSENT, EXCUSED, WRITER = 3, 4, 29, 6, 0


def errs(student):
    """Every third student, from the second, makes the same mistake."""
    return student % 3 == 1


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    root = tmp_path_factory.mktemp("term")
    course, folder = small_course(root / "course", f"{EARLY}/optimisers"), root / "class"
    here = ["--class", folder]
    canvas = [f"Student,ID,SIS Login ID,Section,Quiz (70),Chapter 3: Optimisers (71)\n  Points Possible,,,,5,{100}"]
    canvas += [f'"{name}, Kit",{500 + n},s{n},A,4,{"EX" * (n == EXCUSED)}' for n, name in enumerate(SURNAMES)]
    (root / "canvas.csv").write_text("\n".join(canvas), encoding="utf-8")
    moodle = ["Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),Last modified (grade)"]
    for n, name in enumerate(SURNAMES):
        day = "Tuesday, 2 February" if n in (LATE, EXTENDED) else "Sunday, 31 January"
        moodle += [f'Participant {900 + n},Kit {name},Submitted,,{FULL + 3}.00,"{day} 2027, 9:00 AM",-']
    (root / "moodle.csv").write_text("\n".join(moodle), encoding="utf-8-sig")

    assert "30 students" in lmcourse("class", "roster", root / "canvas.csv", *here)
    lmcourse("class", "timezone", "Europe/Berlin", *here)
    lmcourse("class", "late", "--percent", 10, *here)
    lmcourse("class", "release", 3, *here, "--course", course, "--book", "https://example.edu/book")
    lmcourse("class", "release", 15, "--due", "2027-01-31 17:00", *here, "--course", course)
    lmcourse("class", "extend", 15, f"s{EXTENDED}", "2027-02-02", *here)

    from_canvas, from_moodle = {}, {}
    for n, name in enumerate(SURNAMES[:ABSENT]):
        stored = notebook("optimisers", ADAM | (mistaken("momentum-roll") if errs(n) else {}), EARLY)
        from_canvas[f"{name.lower()}kit_{500 + n}_{7000 + n}_optimisers.ipynb"] = stored
        stored = worked(**(mistaken("perplexity") if errs(n) else {WRITTEN: ESSAY * (n == WRITER)}))
        from_moodle[f"Kit {name}_{900 + n}_assignsubmission_file/answers.zip"] = zipped({"a.ipynb": stored})
    grade(zipped(from_canvas, root / "canvas.zip"), folder, course)
    grade(zipped(from_moodle, root / "moodle.zip"), folder, course)
    return SimpleNamespace(root=root, course=course, folder=folder, here=here)


def exported(term, chapter, system, *options, sheet=None):
    out = term.root / "out.csv"
    sheet = sheet or term.root / f"{system}.csv"
    return lmcourse("class", "export", chapter, f"--{system}", sheet, "--out", out, *options, *term.here), rows_of(out)


def test_canvas_gets_one_column_on_its_own_scale(term):
    said, (points, *rows) = exported(term, 3, "canvas")
    column = "Chapter 3: Optimisers (71)"
    assert list(points) == ["Student", "ID", "SIS Login ID", "Section", column] and points[column] == "100"
    expected = [f"{round(100 * (EARLY_FULL - 2 * errs(n)) / (EARLY_FULL + 3), 2):g}" for n in range(30)]
    expected[ABSENT], expected[EXCUSED] = "", "EX"
    assert [row[column] for row in rows] == expected and f"{SURNAMES[ABSENT]}, Kit: missing" in said
    assert exported(term, 3, "canvas", "--zero-missing")[1][-1][column] == "0"


def test_a_written_answer_is_marked_in_formgrader_and_reaches_moodle_after_a_regrade(term, browser, tmp_path):
    said, rows = exported(term, 15, "moodle")
    assert rows[WRITER]["Grade"] == "" and "needs marking" in said
    command = ["lmcourse", "class", "mark", "--no-browser", "--port", free_port(), *term.here]
    with running(command, tmp_path / "log", env=private_jupyter(tmp_path)) as server:
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        page.goto(logged(r"http://127\.0\.0\.1:\d+/\S*token=\w+", tmp_path / "log", server)[0])
        expect(page.get_by_role("link", name=EARLY)).to_be_visible()
        page.get_by_role("link", name=CHAPTER).click()
        page.get_by_role("link", name=NAME).click()
        expect(page.get_by_role("link", name="Submission #")).to_have_count(ABSENT)
        page.locator("tr:has(td.needs-manual-grade .glyphicon)").get_by_role("link", name="Submission #").click()
        expect(page.get_by_text(ESSAY.removesuffix(" $a$")).locator("math")).to_be_visible()
        assert page.title() != "ran"
        for field, text in ((f"#{WRITTEN}", "2.5"), (f"#{WRITTEN}-comment", "Say <why>.")):
            page.wait_for_load_state("networkidle")
            with page.expect_response(lambda response: response.request.method == "PUT" and response.ok):
                page.locator(field).fill(text)
                page.locator(field).blur()
    grade(term.root / "moodle.zip", term.folder, term.course, "--afresh")
    assert "Your teacher: Say <why>." in words_in(feedback(term.folder, f"s{WRITER}"))

    expected = [FULL - 2 * errs(n) for n in range(ABSENT)]
    expected[WRITER] += 2.5
    expected[LATE] -= 2 * 0.1 * (FULL + 3)
    rows = exported(term, 15, "moodle")[1]
    assert [float(row["Grade"]) for row in rows[:ABSENT]] == pytest.approx(expected) and rows[ABSENT]["Grade"] == ""
    assert "2 days late" in words_in(feedback(term.folder, f"s{LATE}"))
    assert grades(term.folder)[f"s{LATE}"]["score"] == str(FULL)


@pytest.mark.parametrize(("system", "chapter"), [("canvas", 3), ("moodle", 15)])
def test_a_sheet_that_has_been_through_excel_gives_the_same_marks(term, system, chapter, tmp_path):
    clean = rows_of(term.root / f"{system}.csv")
    header = ";".join(title.lstrip("\ufeff").upper() for title in clean[0])
    lines = ["Autumn term;;", "", header, *(";".join(row.values()) for row in clean), ";;;"]
    (tmp_path / "excel.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    ours, theirs = (exported(term, chapter, system, sheet=sheet)[1] for sheet in (None, tmp_path / "excel.csv"))
    assert [list(row.values()) for row in theirs] == [list(row.values()) for row in ours]


def test_the_wrong_sheet_is_refused(term):
    with pytest.raises(CourseError, match="is it Canvas's gradebook"):
        exported(term, 3, "canvas", sheet=term.root / "moodle.csv")
    with pytest.raises(CourseError, match="name that with --column"):
        exported(term, 3, "moodle", sheet=term.root / "canvas.csv")


def test_the_report_and_the_feedback_name_the_mistake(term):
    report = words_in((term.folder / "report.html").read_text(encoding="utf-8"))
    task = TASKS["perplexity"]
    message = task.declared.mistakes[0].message
    assert f"{task.title} 19 10 0" in report and f"10 Prediction 8, {task.title} {message}" in report
    assert f"{SURNAMES[ABSENT]}, Kit : missing" in report
    page = feedback(term.folder, "s1")
    assert message in words_in(page) and f'"https://example.edu/book/notebooks/{CHAPTER}/{NAME}.html#' in page


def test_a_student_works_from_the_bundle_and_hands_in_one_file(term, tmp_path):
    with zipfile.ZipFile(term.folder / "release" / f"{CHAPTER}.zip") as bundle:
        assert bundle.namelist() == [f"{CHAPTER}/{NAME}.ipynb", f"{CHAPTER}/{NAME}.checks.json"]
        bundle.extractall(tmp_path / "work")
        text = "".join(bundle.read(name).decode() for name in bundle.namelist())
        by_hand = json.loads(bundle.read(bundle.namelist()[1]))["exercises"][0]
    assert "BEGIN SOLUTION" not in text and not [case for case in TASKS["perplexity"].declared.fresh if case in text]
    assert "0.05" not in json.dumps(by_hand)

    guess = {"chain-rule-by-hand": "barked_or_slept = 0.7"}
    save(notebook(NAME, RIGHT | guess), tmp_path / "work" / CHAPTER / f"{NAME}.ipynb")
    done = run("submit", 15, "work", "--out", "in/s1/mine.zip", cwd=tmp_path)
    assert done.returncode == 0 and "form only" in done.stdout and "is empty" in done.stdout
    grade(tmp_path / "in", tmp_path / "class", term.course)
    assert grades(tmp_path / "class")["s1"]["auto_score"] == str(FULL - 1)
