"""The story model and GPT-2, run on work folders as learners leave them."""

import dataclasses
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import lmcourse.capstone
from lmcore.generation import generate
from lmcore.pretrained import load_model, load_tokenizer
from lmcore.probability import softmax
from lmcore.transformer import Transformer
from lmcourse import timelimit
from lmcourse.authoring.declaration import tidy
from lmcourse.capstone import Assembly
from lmcourse.capstone.answers import home, notebook_of
from lmcourse.capstone.parts import PARTS
from lmcourse.figures.story_model import story_model

from support import CHAPTER, GPT2, TASKS, code_cell, hub_model, notebook, run, save

pytestmark = pytest.mark.slow
TASK = {name: TASKS[part.exercise] for name, part in PARTS.items()}
SOLVED = {name: task.solution for name, task in TASK.items()}
ALSO_RIGHT = {name: tidy(task.declared.also_right[-1]) for name, task in TASK.items()}
PROMPT = "One day, Tom's  café_dog 🐕 said"


def work_folder(folder, answers):
    for path in set(map(notebook_of, PARTS)):
        typed = {PARTS[name].exercise: source for name, source in answers.items() if notebook_of(name) == path}
        save(notebook(Path(path).stem, typed, Path(path).parent.name), folder / path)
    return folder


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """The clock has a limit too, and a busy machine must not turn a right answer into a slow one."""
    monkeypatch.setattr(timelimit, "SECONDS", 120.0)


@pytest.fixture
def assemble(tmp_path):
    return lambda answers: Assembly(*story_model(), work_folder(tmp_path, answers))


def said(assembly):
    return " ".join(str(assembly).split())


def assert_matches_lmcore(assembly, model, tokenizer, tokens=8, temperature=0.8):
    ids = tokenizer.encode(PROMPT)
    assert assembly.encode(PROMPT) == ids
    np.testing.assert_allclose(assembly.logits(ids), model.logits(ids), atol=2e-3)
    np.testing.assert_allclose(assembly.probabilities(ids), softmax(model.logits(ids)[-1]), atol=1e-4)
    expected = tokenizer.decode(generate(model, ids, tokens, temperature, 40, 0.95, np.random.default_rng(3)))
    assert assembly.write(PROMPT, tokens, temperature, rng=np.random.default_rng(3)) == expected != ""


def test_the_solutions_give_lmcores_logits_and_text(assemble):
    mine = assemble(SOLVED)
    assert_matches_lmcore(mine, *story_model(), tokens=25)
    assert mine.yours == list(PARTS) and mine.faults == {}
    assert "at work: 15 of 15" in said(mine)


def test_other_right_answers_work_and_a_part_that_nothing_calls_is_not_listed(assemble):
    mine = assemble(ALSO_RIGHT)
    assert_matches_lmcore(mine, *story_model(), tokens=2, temperature=0)
    assert mine.yours == list(PARTS) and mine.faults == {}
    alone = f"{ALSO_RIGHT['attention']}\n{ALSO_RIGHT['multi_head']}".replace("attention(", "look_up(")
    mine = assemble(SOLVED | {"multi_head": alone})
    assert set(PARTS) - set(mine.yours) == {"attention"} and mine.faults == {}
    assert "10-attention/attention nothing of yours calls it" in said(mine)


def test_answers_that_return_lists_work(assemble):
    def as_list(name):
        inner = SOLVED[name].replace(f"def {name}(", f"def inner_{name}(")
        return f"{inner}\ndef {name}(*given): return np.asarray(inner_{name}(*given)).tolist()"

    mine = assemble({name: as_list(name) for name in PARTS})
    assert_matches_lmcore(mine, *story_model())
    assert mine.yours == list(PARTS)


def test_gpt2_runs_on_both_sets_of_answers(tmp_path):
    model, tokenizer = load_model(hub_model(GPT2)), load_tokenizer(hub_model(GPT2))
    others = ALSO_RIGHT | {"heat": SOLVED["heat"]}  # The other adds up all 50,257 weights again for each one.
    for answers, temperature, unused in (SOLVED, 0.8, {"rotary"}), (others, 0, {"rotary", "split_heads"}):
        mine = Assembly(model, tokenizer, work_folder(tmp_path, answers))
        assert_matches_lmcore(mine, model, tokenizer, 3, temperature)
        assert set(PARTS) - set(mine.yours) == unused and mine.faults == {}
        assert "not in this model" in said(mine)


def test_a_model_that_the_learner_trained_runs_too(tmp_path):
    text, out = tmp_path / "book.txt", tmp_path / "model"
    text.write_text("One day, Tom and his dog went to the café by the sea.\n" * 200, encoding="utf-8")
    done = run("train", text, "--out", out, "--steps=2", "--width=32", "--blocks=1", "--context=64")
    assert done.returncode == 0, done.stderr
    model, tokenizer = load_model(out), load_tokenizer(out)
    mine = Assembly(model, tokenizer, work_folder(tmp_path, SOLVED))
    assert_matches_lmcore(mine, model, tokenizer, tokens=3)
    assert mine.yours == list(PARTS)


def test_blank_notebooks_run_on_the_courses_parts(assemble):
    mine = assemble({})
    assert_matches_lmcore(mine, *story_model())
    assert mine.yours == [] and mine.faults == {} and said(mine).count("○ the course's") == 15


@pytest.mark.parametrize("name", PARTS)
def test_one_answer_alone_is_really_what_runs(assemble, name):
    mine, calls = assemble({name: SOLVED[name]}), Counter()
    sys.setprofile(lambda frame, event, _: event == "call" and calls.update([frame.f_code.co_filename.split(",")[0]]))
    try:
        mine.write("Once upon a", 1)
    finally:
        sys.setprofile(None)
    assert mine.yours == [name] and calls[f"<{name}"] > 0


def test_chapter_2s_softmax_runs_inside_chapter_10s_attention(assemble, monkeypatch):
    monkeypatch.setattr(sys, "shapes", [], raising=False)
    noting = SOLVED["softmax"].replace("    top =", "    import sys; sys.shapes.append(logits.shape)\n    top =")
    mine = assemble(SOLVED | {"softmax": noting})
    sys.shapes.clear()
    mine.logits([5, 6, 7])
    assert sys.shapes == [(4, 3, 3)] * 4


def test_a_text_longer_than_the_model_is_wide_and_one_with_a_marker(assemble):
    (model, tokenizer), mine = story_model(), assemble(SOLVED)
    text = "The end.<|endoftext|>" + "Tom and Lily ran to the park. " * 20
    ids = mine.encode(text)
    assert ids == tokenizer.encode(text) and len(ids) > model.config.width
    np.testing.assert_allclose(mine.logits(ids), model.logits(ids), atol=2e-3)
    assert mine.yours == list(PARTS)


# Words from the message of each mistake that needs an input which an ordinary text never brings.
HARMLESS = {
    "merge": ["always add the last symbol", "merge from the right", "only spell the same letters"],
    "cut_word": ["end marker comes only after"],
    "draw": ["equally likely"],
    "layer_norm": ["`axis=1`", "makes no difference"],
    "split_heads": ["no leading axes"],
    "rotary": ["count positions from 0", "always use 10,000"],
    "softmax": ["overflow", "largest logit of the whole array", "plain list"],
    "attention": ["overflow", "beside a row of huge ones"],
    "multi_head": ["may be the batch"],
    "heat": ["overflows", "tied tokens", "negative temperature", "One NaN"],
    "top_k": ["a tie lets in", "In a tie", "own array"],
    "top_p": ["exactly on `p`", "Rounding", "In a tie"],
}


@pytest.mark.parametrize("name", PARTS)
def test_each_known_mistake_is_laid_at_its_own_door(assemble, name):
    for mistake in TASK[name].declared.mistakes:
        mine = assemble(SOLVED | {name: mistake.source(SOLVED[name])})
        if any(words in mistake.message for words in HARMLESS.get(name, [])):
            assert_matches_lmcore(mine, *story_model(), tokens=2)
            assert mine.yours == list(PARTS), mistake.message
            continue
        assert list(mine.faults) == [name], mistake.message
        assert mine.yours == [other for other in PARTS if other != name]
        assert f"The first part at fault: `{name}`" in said(mine) and f"“{home(name)[1].title}”" in said(mine)


def test_a_mistake_that_needs_a_rare_text_is_named_when_that_text_comes(assemble, capsys):
    mistake = next(each for each in TASK["merge"].declared.mistakes if "from the right" in each.message)
    mine = assemble(SOLVED | {"merge": mistake.source(SOLVED["merge"])})
    assert mine.faults == {} and mine.encode("Yooo") == story_model()[1].encode("Yooo")
    assert list(mine.faults) == ["merge"] and "on the word 'Yooo'" in capsys.readouterr().out


def test_several_faults_are_each_named_in_the_order_that_a_token_meets_them(assemble):
    wrong = {
        "gelu": "def gelu(x): return np.maximum(x, 0)",
        "softmax": "def softmax(logits): return np.exp(logits)",
        "heat": "def heat(logits, temperature): return logits",
    }
    mine = assemble(SOLVED | wrong)
    assert list(mine.faults) == ["softmax", "gelu", "heat"] and len(mine.yours) == 12
    assert re.search(r"first part at fault: `softmax`.* in chapter 2 \(02-loss/loss.ipynb\). Also", said(mine))
    assert "in block 1. It is out by as much as 0.17:" in mine.faults["gelu"]  # The depth of GELU's dip.
    assert_matches_lmcore(mine, *story_model())


def test_an_inner_fault_that_only_the_learners_own_caller_brings_out_is_blamed_on_the_inner_part(assemble):
    three_axes_only = SOLVED["attention"].replace("swapaxes(-1, -2)", "transpose(0, 2, 1)")
    mine = assemble(SOLVED | {"attention": three_axes_only, "multi_head": ALSO_RIGHT["multi_head"]})
    assert list(mine.faults) == ["attention"] and "multi_head" in mine.yours


def test_a_caller_that_misuses_a_right_part_is_blamed_itself(assemble):
    float_mask = SOLVED["multi_head"].replace(", dtype=bool", "")
    assert assemble(SOLVED | {"multi_head": float_mask}).faults == {}  # `np.where` takes it.
    mine = assemble(SOLVED | {"multi_head": float_mask, "attention": ALSO_RIGHT["attention"]})
    assert list(mine.faults) == ["multi_head"]


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("gelu", "def gelu(x):\n    return 1 / 0", "ZeroDivisionError: division by zero, at the line `return 1 / 0`"),
        ("gelu", "def gelu(x): print(x)", "It returns None"),
        ("gelu", "def gelu(x): return x[0]", "It returns shape (512,), where"),
        ("gelu", "def gelu(x): return 'soon'", "a str that is not an array of numbers"),
        ("gelu", "def gelu(x): return np.log(x)", "NaN or infinity"),
        ("gelu", "def gelu(x): raise SystemExit", "It raises SystemExit"),
        ("gelu", "def gelu(x): return input()", "nobody is there"),
        ("gelu", "def gelu(x): return (x", "does not run. It raises SyntaxError"),
        ("gelu", "c = 1 / 0\ndef gelu(x): return c * x", "does not run. It raises ZeroDivisionError"),
        ("gelu", "def my_gelu(x): return x", "no longer defines `gelu`"),
        ("gelu", "gelu = 3", "not a function"),
        ("layer_norm", SOLVED["layer_norm"].replace("return gain * x_hat", "gain *= 1; y = gain * x_hat; gain[:] = 0\n    return y"), "changes its argument number 2"),  # noqa: E501
        ("attention", "def attention(queries, keys, values, allowed): return (", "SyntaxError"),
        ("merge", "def merge(symbols, pair): return 3", "It returns 3, where ["),
        ("block", "def block(x, norm1, attend, norm2, feed_forward): return attend(None)", "It raises"),
        ("draw", "def draw(probabilities, rng): return 0.0", "one id, an integer"),
        ("draw", "def draw(probabilities, rng): return len(probabilities)", "no chance at all"),
    ],
)  # fmt: skip
def test_an_answer_that_misbehaves_gets_a_line_and_harms_nothing(assemble, capsys, name, source, words):
    before = story_model()[0].logits([5, 6])
    mine = assemble(SOLVED | {name: source})
    assert list(mine.faults) == [name] and words in mine.faults[name] and len(mine.yours) == 14
    assert np.array_equal(story_model()[0].logits([5, 6]), before) and capsys.readouterr() == ("", "")


def test_an_endless_answer_is_stopped_and_those_that_call_it_are_not_blamed(assemble, monkeypatch):
    monkeypatch.setattr(timelimit, "SECONDS", 2.0)
    mine = assemble(SOLVED | {"softmax": "def softmax(logits):\n    while True: pass"})
    assert list(mine.faults) == ["softmax"] and "still running after 2 seconds" in mine.faults["softmax"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("rotary", "np.asarray(positions)", "(np.asarray(positions) % 14)"),
        ("draw", "    point, reached", "    assert len(probabilities) < 10\n    point, reached"),
    ],
)
def test_a_fault_that_shows_only_later_is_named_then(assemble, capsys, name, old, new):
    mine = assemble(SOLVED | {name: SOLVED[name].replace(old, new)})
    assert mine.faults == {}
    assert_matches_lmcore(mine, *story_model())
    assert list(mine.faults) == [name] and name not in mine.yours
    assert capsys.readouterr().out.count(f"Set aside: `{name}`") == 1


def test_a_pass_that_fails_with_no_part_to_blame_says_so(assemble, monkeypatch, capsys):
    busy = "    import time\n    end = time.process_time() + 0.1\n    while time.process_time() < end: pass\n"
    mine = assemble({"gelu": SOLVED["gelu"].replace("    inside", f"{busy}    inside", 1)})
    monkeypatch.setattr("lmcourse.capstone.assembly._PATIENCE", 0.2 / timelimit.SECONDS)
    np.testing.assert_allclose(mine.logits([5, 6]), story_model()[0].logits([5, 6]), atol=2e-3)
    assert mine.yours == [] and mine.faults == {} and "Each agrees alone" in capsys.readouterr().out


def test_only_the_answer_is_run_and_an_import_is_not_an_answer(tmp_path):
    work_folder(tmp_path, {"softmax": "from lmcore.probability import softmax"})
    stored = notebook("transformer", {"gelu": SOLVED["gelu"]}, "11-transformer")
    stored["cells"].insert(0, code_cell(f"open({str(tmp_path / 'ran')!r}, 'w')"))
    save(stored, tmp_path / notebook_of("gelu"))
    assert Assembly(*story_model(), tmp_path).yours == ["gelu"] and not (tmp_path / "ran").exists()


def test_a_damaged_or_missing_notebook_costs_only_its_own_parts(tmp_path):
    work_folder(tmp_path, SOLVED)
    (tmp_path / notebook_of("softmax")).write_text('{"cells": [', encoding="utf-8")
    (tmp_path / notebook_of("layer_norm")).unlink()
    mine = Assembly(*story_model(), tmp_path)
    assert set(PARTS) - set(mine.yours) == {"softmax", "layer_norm"}
    assert "cut short or damaged" in said(mine) and "does not exist" in said(mine)
    assert "There is no folder" in said(Assembly(*story_model(), tmp_path / "elsewhere"))
    assert "is not a folder that `lmcourse start` made" in said(Assembly(*story_model(), tmp_path / CHAPTER))


@pytest.mark.parametrize(("place", "count"), [(CHAPTER, 15), ("labs", 15), ("tmp8c1x", 0)])
def test_the_folder_above_is_read_only_from_inside_a_work_folder(tmp_path, monkeypatch, place, count):
    (work_folder(tmp_path, SOLVED) / place).mkdir(exist_ok=True)
    monkeypatch.chdir(tmp_path / place)
    mine = Assembly(*story_model())
    assert len(mine.yours) == count and ("no notebook was read" in said(mine)) == (count == 0)
    assert ("answers in your browser" in said(mine)) == (count == 0)  # The book shows this until the cell is run.


def test_a_function_that_is_passed_in_takes_the_place_of_the_notebooks(tmp_path):
    mine = Assembly(*story_model(), work_folder(tmp_path, SOLVED), using={"gelu": np.tanh})
    assert list(mine.faults) == ["gelu"]


def test_none_switches_a_cut_off_as_it_does_in_generate(assemble):
    (model, tokenizer), mine = story_model(), assemble(SOLVED)
    expected = generate(model, tokenizer.encode("Once"), 6, 2.0, None, None, np.random.default_rng(1))
    assert mine.write("Once", 6, 2.0, None, None, np.random.default_rng(1)) == tokenizer.decode(expected)
    assert mine.yours == list(PARTS)


def test_bad_settings_are_refused_and_blamed_on_no_part(assemble):
    (model, tokenizer), mine = story_model(), assemble(SOLVED)
    for call, words in [
        (lambda: mine.write("", 3), "at least one token"),
        (lambda: mine.write("Once", 256), "must fit with its reply in 256"),
        (lambda: mine.write("Once", 1, temperature=-1), "temperature must"),
        (lambda: mine.logits([4096]), "there is no id 4096"),
        (lambda: mine.logits("Once"), "one list of ids"),
        (lambda: Assembly(model, tokenizer, None, {"relu": abs}), "there is no part 'relu'"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()
    assert mine.yours == list(PARTS)
    for unlike in {"norm": "rms"}, {"window": 3}, {"positions": "sinusoidal"}:
        other = Transformer(dataclasses.replace(model.config, blocks=1, **unlike), np.random.default_rng(0))
        with pytest.raises(ValueError, match="like the story model or GPT-2"):
            Assembly(other, tokenizer, None)


def test_the_package_holds_no_line_of_a_solution():
    source = re.sub(
        r"\s", "", "".join(p.read_text("utf-8") for p in Path(lmcourse.capstone.__file__).parent.glob("*.py"))
    )
    for task in TASK.values():
        lines = [re.sub(r"\s", "", line) for line in task.solution.splitlines() if not line.startswith("def ")]
        assert [line for line in lines if len(line) > 20 and line in source] == []
