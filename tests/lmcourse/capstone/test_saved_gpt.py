"""The learner's own GPT, taken from their saved notebook, on GPT-2's own file."""

import numpy as np
import pytest
from safetensors.numpy import load_file

from lmcore.tensor import Tensor
from lmcourse.authoring.declaration import tidy
from lmcourse.capstone import yours_as_saved
from lmcourse.exercises.checking import verdict_in
from lmcourse.exercises.loans import is_borrowed
from lmcourse.exercises.projects import ALL_YOURS, STANDING_IN
from lmcourse.exercises.record import find_record

from support import GPT2, TASKS, hub_model, lesson_code, notebook, peer, save, solutions

CHAPTER, NAME = "11-transformer", "your-own-gpt"
ANSWERS = solutions(NAME, CHAPTER)


def saved(folder, answers):
    save(notebook(NAME, answers, CHAPTER), folder / CHAPTER / f"{NAME}.ipynb")
    return yours_as_saved("gpt-model", "gpt-write", folder=folder)


def with_mistake(name):
    return TASKS[name].declared.mistakes[0].source(ANSWERS[name])


ANOTHER_DESIGN = {name: tidy(TASKS[name].declared.also_right[-1]) for name in ANSWERS}


@pytest.mark.slow
@pytest.mark.parametrize("answers", [ANSWERS, pytest.param(ANOTHER_DESIGN, marks=pytest.mark.sweep)])
def test_each_design_gives_the_logits_and_the_text_of_transformers(tmp_path, capsys, answers):
    torch, folder, ids = peer("torch"), hub_model(GPT2), [464, 3797, 3332, 319, 262]
    theirs = peer("transformers").GPT2LMHeadModel.from_pretrained(folder)
    expected = theirs(torch.tensor([ids])).logits.detach().numpy()
    written = theirs.generate(torch.tensor([ids]), max_new_tokens=3, do_sample=False)[0, len(ids) :].tolist()
    del theirs
    weights = {name: Tensor(array) for name, array in load_file(folder / "model.safetensors").items()}
    my = saved(tmp_path, answers)
    assert ALL_YOURS in capsys.readouterr().out and not is_borrowed(my.gpt)

    def model(given):
        return my.gpt(given, weights, 12, 12)

    np.testing.assert_allclose(model(np.array([ids])).value, expected, atol=0.005)
    assert list(my.write(model, ids, 3, 1024, 0, np.random.default_rng(0))) == written


def test_a_wrong_part_keeps_the_model_out_of_the_lab_and_the_sampler_in(tmp_path, capsys):
    my = saved(tmp_path, ANSWERS | {"gpt-attention": with_mistake("gpt-attention")})
    said = capsys.readouterr().out
    assert (
        STANDING_IN in said
        and "Not passing yet: “The whole model”." in said
        and "builds on “Attention, with heads”" in said
    )
    assert is_borrowed(my.gpt) and not is_borrowed(my.write)


@pytest.mark.parametrize("first", ["gpt-embed", "gpt-layers", "gpt-attention"])
def test_the_check_of_the_whole_model_names_the_first_part_that_is_wrong(first):
    parts, namespace = ["gpt-embed", "gpt-layers", "gpt-attention", "gpt-model"], {"__name__": "__main__"}
    exec(lesson_code(f"{CHAPTER}/{NAME}")[0], namespace)
    for at, name in enumerate(parts):
        exec(ANSWERS[name] if at < parts.index(first) else with_mistake(name), namespace)
    assert f"This builds on “{TASKS[first].title}”" in verdict_in(namespace, find_record("gpt-model")).summary
