"""The model that comes with the course, and the commands that run it."""

import json
import re

import pytest

from lmcore.pretrained import load_model, load_tokenizer
from lmcore.pretrained.storage import read_arrays

from support import ROOT, real_data, run

FOLDER = ROOT / "lmcore" / "pretrained" / "stories"


def test_it_has_the_shape_that_the_lessons_state_and_is_small():
    config = load_model("stories").config
    assert (config.blocks, config.width, config.vocabulary, config.tied) == (4, 128, 4096, True)
    assert load_tokenizer("stories").vocab_size == 4096
    assert {each.dtype.name for each in read_arrays(FOLDER / "model.safetensors")[0].values()} == {"float16"}
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 4_000_000


@pytest.mark.slow
def test_it_scores_what_its_card_says_on_stories_that_it_never_saw():
    score = json.loads(run("perplexity", real_data("stories/valid.txt"), "--json").stdout)
    assert set(score) == {"tokens", "perplexity", "bits_per_byte"} and score["bits_per_byte"] <= 1.20
    assert f"{score['bits_per_byte']:.3f} bits per byte" in (FOLDER / "README.md").read_text(encoding="utf-8")


def test_generate_prints_only_the_continuation_and_a_seed_repeats_it():
    assert run("generate", "Once upon a", "--temperature=0", "--max-tokens=1").stdout == " time\n"
    first, again, other = (run("generate", "", "--max-tokens=30", f"--seed={seed}").stdout for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["generate", "Once", "--max-tokens=256"], "context window of 256"),
        (["generate", "Once " * 300], "context window of 256"),
        (["generate", "Once", "--top-p=0"], "top_p must be above 0"),
        (["generate", "Once", "--model", "docs"], "not a folder that holds config.json"),
        (["perplexity", "lmcore/pretrained/stories/model.safetensors"], "not UTF-8"),
        (["perplexity", "lmcore/py.typed"], "is empty"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(arguments, cause):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and cause in done.stderr


def test_the_manuals_python_runs(capsys):
    namespace = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "models.md").read_text("utf-8"), re.DOTALL):
        exec(block, namespace)
    assert capsys.readouterr().out.startswith("(4, 4096)\n")
