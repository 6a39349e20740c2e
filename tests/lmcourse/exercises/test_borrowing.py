"""A learner skips an exercise and borrows the course's version: in a notebook, by command, and in a class."""

import ast
import json
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from lmcourse import material
from lmcourse.capstone import Assembly
from lmcourse.exercises.checking import verdict_in
from lmcourse.exercises.loans import program_for
from lmcourse.exercises.record import SUFFIX, find_record, find_sheet, installed_sheets
from lmcourse.figures.sequences.attention import two_questions
from lmcourse.figures.story_model import story_model
from lmcourse.grading import worker
from lmcourse.grading.marking import Work, loans_for, marks_for, questions_in, verdicts_by
from lmcourse.grading.submission import Cell, read_notebook
from lmcourse.learner import reports, workfolder
from lmcourse.web import checks

from classroom import NAME, lmcourse, mistaken
from support import CHAPTER, ROOT, TASKS, code_cell, notebook, recording_of, save

RECORDS = [record for sheet in installed_sheets() for record in sheet.automatic]
DEPENDENTS = [record for record in RECORDS if record.builds_on]
LENDABLE = sorted({name for record in DEPENDENTS for name in record.builds_on})
SKIPPED, DEPENDENT = "bigram-counter", "score-sentence"
WRONG = mistaken(SKIPPED)[SKIPPED]


def borrowing(*names):
    return "\n".join(["from lmcourse import borrow", *(f'borrow("{name}")' for name in names)])


def right(name):
    return TASKS[name].solution


@pytest.fixture
def kernel(monkeypatch):
    """Runs cells in one namespace, and returns what the last of them showed."""
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle["text/plain"]))

    def run(*cells):
        for cell in cells:
            shown.clear()
            exec(cell, run.namespace)
        return "\n".join(shown)

    run.namespace = {"__name__": "__main__"}
    run("import math\nimport numpy as np\nfrom lmcourse import check")
    return run


def marked(exercise, *cells, references=None):
    """As `lmcourse check` marks these cells or, with `references`, as a class's grader does."""
    sheet = find_sheet(exercise)
    questions = questions_in([Cell("code", source) for source in cells], sheet, {})
    loans = loans_for(questions, sheet)[0] if references is None else {}
    verdicts = verdicts_by(worker.run, Work(questions, references=references or {}, loans=loans))
    return {mark.record.id: mark for mark in marks_for(questions, list(verdicts.values()), loans)}


def answer(name, source):
    return f"# exercise: {name}\n{source}"


@pytest.mark.parametrize("name", LENDABLE)
def test_what_is_lent_is_right_on_every_case_and_earns_nothing(name, kernel):
    record, lent = find_record(name), {}
    for source in program_for(record, find_sheet(name)):
        exec(source, lent)
    assert verdict_in(lent, replace(record, replaces=[]), recording_of(name).hidden[name]).status == "passed"
    assert kernel(borrowing(name)).startswith("Borrowed.")
    assert kernel(f'check("{name}")').startswith("○ Not attempted. The course's version is borrowed")
    mark = marked(name, answer(name, borrowing(name)))[name]
    assert (mark.verdict.status, mark.points, mark.borrowed) == ("not attempted", 0, True)


def test_a_stand_in_imports_only_public_lmcore():
    rows = (ROOT / "book" / "lmcore.md").read_text(encoding="utf-8").splitlines()
    imports = [x for each in RECORDS for x in ast.walk(ast.parse(each.stand_in)) if isinstance(x, ast.ImportFrom)]
    assert len(imports) >= 10
    for node in (node for node in imports if node.module not in sys.stdlib_module_names):
        listed = " ".join(row for row in rows if f"| `{node.module.removeprefix('lmcore.')}` |" in row)
        assert all(f"`{alias.name}`" in listed for alias in node.names), ast.unparse(node)


@pytest.mark.parametrize("record", DEPENDENTS, ids=lambda record: record.id)
def test_each_dependents_solution_passes_on_what_is_borrowed(record, kernel):
    starters = [find_record(name).starter for name in record.builds_on]
    cells = [borrowing(*record.builds_on), *starters, answer(record.id, right(record.id))]
    kernel(*find_sheet(record.id).given)
    assert kernel(*cells, f'check("{record.id}")').startswith("✓ Passed, with borrowed code.")
    assert verdict_in(kernel.namespace, record, recording_of(record.id).hidden[record.id]).status == "passed"
    verdict = marked(record.id, *cells)[record.id].verdict
    assert (verdict.status, verdict.lent) == ("passed", True)


def test_the_line_that_a_waiting_check_gives_works_and_may_be_run_twice(kernel):
    said = kernel(find_record(SKIPPED).starter, right(DEPENDENT), f'check("{DEPENDENT}")')
    line = said.split("`")[1]
    assert kernel(line) == kernel(line) != ""
    assert kernel("counter = BigramCounter(); counter.add(['a']); assert counter.probability('a', '<BOS>') == 1") == ""
    assert "Passed" in kernel(f'check("{DEPENDENT}")')
    assert "builds on" not in kernel("def score_sentence(counter, words): return 7", f'check("{DEPENDENT}")')


def test_an_attempt_is_still_checked_and_a_right_one_counts_under_a_leftover_line(kernel):
    said = kernel(WRONG, borrowing(SKIPPED), f'check("{SKIPPED}")')
    assert TASKS[SKIPPED].declared.mistakes[0].message in said and "is borrowed" in said
    assert kernel(right(SKIPPED), f'check("{SKIPPED}")').startswith("✓ Passed.")
    assert kernel(borrowing(SKIPPED)).startswith("Not borrowed. Your own")
    assert kernel(right(DEPENDENT), f'check("{DEPENDENT}")').startswith("✓ Passed.")
    marks = marked(SKIPPED, answer(SKIPPED, f"{right(SKIPPED)}\n{borrowing(SKIPPED)}"), right(DEPENDENT))
    assert marks[SKIPPED].points and not marks[SKIPPED].borrowed and marks[DEPENDENT].verdict.stands_alone


@pytest.mark.parametrize(("name", "function"), [("count-pairs", "count_pairs"), ("top-k", "top_k")])
def test_wrapping_what_was_borrowed_is_no_answer(name, function, kernel):
    wrapped = f"theirs = {function}\ndef {function}(*given): return theirs(*given)"
    assert "asks you to write yourself" in kernel(borrowing(name), wrapped, f'check("{name}")')
    looped = f'from lmcourse import borrow\nfor name in ["{name}"]: borrow(name)'
    for line in (borrowing(name), looped):
        assert not marked(name, answer(name, f"{line}\n{wrapped}"))[name].points


def test_a_dependents_own_call_of_what_it_replaces_still_fails(kernel):
    cells = [
        borrowing("merge-a-pair"),
        "from lmcore.bpe import apply_merges\ndef cut_word(word, merges): return apply_merges(word, merges)",
    ]
    assert "write yourself" in kernel(*cells, 'check("apply-merges")')
    assert "write yourself" in marked("apply-merges", *cells)["apply-merges"].verdict.summary


def test_an_abandoned_attempt_that_does_not_parse_is_not_blamed_on_the_dependent():
    cells = [answer(SKIPPED, "class BigramCounter(:"), borrowing(SKIPPED), "def score_sentence(c, words): return 7"]
    assert "yours:    7" in marked(SKIPPED, *cells)[DEPENDENT].verdict.message


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ('"bigram-countr"', "perhaps you mean `bigram-counter`"),
        ("check", "in quotation marks"),
        ('"chain-rule-by-hand"', "only code can be borrowed"),
        ('"which-model-is-better"', "only code can be borrowed"),
        ('"perplexity"', "No exercise builds on"),
        ('"count-pairs"', "work inside a clone"),
    ],
)
def test_what_cannot_be_borrowed_is_refused_in_a_line(asked, cause, kernel, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(material, "CODE_ROOT", tmp_path)
    said = kernel(f"from lmcourse import borrow\nborrow({asked})")
    assert said.startswith("Not borrowed.") and cause in said and "\n" not in said
    assert "count_pairs" not in kernel.namespace


def test_a_solution_is_lent_with_what_it_builds_on_in_turn():
    sheet = find_sheet(DEPENDENT)
    later = replace(find_record("perplexity"), builds_on={DEPENDENT: ["score_sentence"]})
    lent = worker.define(program_for(find_record(DEPENDENT), replace(sheet, exercises=[*sheet.exercises, later])))
    (counter := lent["BigramCounter"]()).add(["we", "sing"])
    assert lent["score_sentence"](counter, ["we", "sing"]) == 1


def test_an_exam_lends_nothing_and_offers_nothing(kernel, tmp_path, monkeypatch):
    sheet = find_sheet(SKIPPED)
    exam = replace(sheet, exercises=[replace(record, mistakes=[]) for record in sheet.exercises])
    (tmp_path / f"{NAME}{SUFFIX}").write_text(exam.dumps(), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert "no borrowing in an exam" in kernel(find_record(SKIPPED).starter, borrowing(SKIPPED))
    said = kernel(right(DEPENDENT), f'check("{DEPENDENT}")')
    assert "builds on" in said and "borrow" not in said
    assert not marked(SKIPPED, borrowing(SKIPPED), right(DEPENDENT))[DEPENDENT].points


def test_under_nbgrader_the_line_does_nothing(kernel, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert kernel(find_record(SKIPPED).starter, borrowing(SKIPPED), right(DEPENDENT)) == ""
    for name in (SKIPPED, DEPENDENT):
        with pytest.raises(AssertionError):
            kernel(f'check("{name}")')


@pytest.mark.parametrize("credit", [True, False])
@pytest.mark.parametrize("attempt", [find_record(SKIPPED).starter, answer(SKIPPED, ""), answer(SKIPPED, WRONG)])
def test_a_class_marks_a_borrower_as_it_would_without_the_line(attempt, credit):
    references = recording_of(SKIPPED).references if credit else {}
    plain = marked(SKIPPED, attempt, right(DEPENDENT), references=references)
    assert marked(SKIPPED, f"{attempt}\n{borrowing(SKIPPED)}", right(DEPENDENT), references=references) == plain
    assert (plain[SKIPPED].points, bool(plain[DEPENDENT].points)) == (0, credit)


def test_the_commands_say_what_is_borrowed_and_claim_no_pass_for_the_teacher(tmp_path):
    stored = notebook(NAME, {DEPENDENT: right(DEPENDENT)})
    stored["cells"].insert(1, code_cell(borrowing(SKIPPED, "perplexity")))
    path = save(stored, tmp_path / CHAPTER / f"{NAME}.ipynb")
    report = reports.as_json(workfolder.check_paths([path]).notebooks)
    rows = {row["id"]: row for row in json.loads(json.dumps(report))["exercises"]}
    assert report["score"] == find_record(DEPENDENT).points
    assert rows[SKIPPED]["status"] == "not attempted" and "borrowed" in rows[SKIPPED]["message"]
    assert "write your own: “Count bigrams”." in lmcourse("progress", tmp_path)
    said = " ".join(lmcourse("submit", "15", tmp_path, "--out", tmp_path / "out" / "a.zip").split())
    assert "borrowed 3. Count bigrams" in said and "Note: no exercise builds on" in said
    with zipfile.ZipFile(tmp_path / "out" / "a.zip") as packed:
        assert read_notebook(Path(packed.extract(packed.namelist()[0], tmp_path / "out"))).passed == []


def test_a_figure_and_the_capstone_do_not_call_it_the_learners(kernel):
    kernel(borrowing("attention"))
    assert "with the course&#x27;s function" in two_questions(kernel.namespace["attention"])
    assert Assembly(*story_model(), None, using={"attention": kernel.namespace["attention"]}).yours == []


def test_a_page_draws_with_an_answer_that_runs_on_borrowed_code():
    using = {"name": "next_token", "lesson": f"{CHAPTER}/4-decoding", "borrowed": ["temperature", "top-k", "top-p"]}
    using["answers"] = {"decoding-order": right("decoding-order")}
    assert "Drawn with your function" in checks.draw("lmcourse.figures.language_models.decoding", "decoding", {}, using)


def test_a_page_without_solutions_says_where_to_borrow_what_is_not_in_lmcore(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(material, "CODE_ROOT", tmp_path)
    reply = checks.check(print, "01-neurons/neurons", "backward-pass", {"backward-pass": right("backward-pass")})
    assert reply["offers"] == [] and "no copy of it to lend" in reply["html"]
