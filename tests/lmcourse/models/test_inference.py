"""`lmcourse generate` with a pattern, a schema or a chat."""

import json
import re

import pytest

from support import SMOL, hub_model, run

SCHEMA = {"type": "object", "properties": {"city": {"type": "string", "maxLength": 12}, "big": {"type": "boolean"}}}


def test_a_reply_matches_its_pattern_in_any_script():
    done = run("generate", "Her name was", "--regex", " [ក-អ]{3}!", "--usage")
    assert done.returncode == 0 and re.fullmatch(" [ក-អ]{3}!\n", done.stdout)
    assert re.fullmatch(r"3 tokens in, \d+ out, stopped by the end token\n", done.stderr)


def test_only_a_pattern_makes_the_limit_a_failure():
    done = run("generate", "Once", "--regex", "[a-z ]{200}", "--max-tokens=3")
    assert done.returncode == 1 and "incomplete" in done.stderr and re.fullmatch("[a-z ]+\n", done.stdout)
    done = run("generate", "Once", "--max-tokens=3", "--temperature=0", "--usage")
    assert (done.returncode, done.stderr) == (0, "1 tokens in, 3 out, stopped by the limit\n")


@pytest.mark.slow
def test_a_chat_model_answers_in_the_form_of_a_schema_saved_on_windows(tmp_path):
    (tmp_path / "schema.json").write_text(json.dumps(SCHEMA, indent=2), encoding="utf-8-sig", newline="\r\n")
    options = ["--chat", "--system", "Answer in JSON.", "--schema", tmp_path / "schema.json", "--temperature=0"]
    done = run("generate", "Which city is the capital of France?", "--model", hub_model(SMOL), *options)
    assert json.loads(done.stdout)["city"] == "Paris"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--regex", r"(a)\1"], "back-reference"),
        (["--schema", "README.md"], "is not JSON"),
        (["--schema", "README.md", "--regex", "a"], "choose one"),
        (["--chat"], "stories has no chat template"),
        (["--system", "Be brief."], "add --chat"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(options, cause):
    done = run("generate", "Once", *options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and cause in done.stderr
