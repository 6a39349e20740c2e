"""Patterns against Python's `re`, the index against brute force, and JSON against `json` and `jsonschema`."""

import json
import re
from functools import cache
from itertools import product

import jsonschema
import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from lmcore.automata import DEAD, compile_pattern
from lmcore.constraints import DEEPEST, Json, Pattern
from lmcore.generation import generate, generate_batch
from lmcore.pretrained import load_model, load_tokenizer
from lmcore.schema import schema_pattern
from lmcore.tokenizer import BYTES, Tokenizer

from support import hub_file, peer

PIECES = ['{"', '":', '": ', '"}', '"]', "]}", "}}", "],", '",', "[[", "[{", "{}", "true", "null", "ab", "12", "ខ្"]
TOKENS = [*BYTES, *(piece.encode() for piece in PIECES), "ខ".encode()[:2], b"\x81\xe1", b"<end>"]
SMALL = Tokenizer(TOKENS, [], {"<end>": len(TOKENS) - 1})
SCHEMA = {
    "type": "object",
    "title": "An order",
    "properties": {
        "name": {"type": "string", "minLength": 2, "maxLength": 5},
        "ចំនួន (n)": {"type": "integer"},
        "price": {"type": ["number", "null"]},
        "paid": {"type": "boolean"},
        "size": {"enum": ["s|m", 'the "big" one', 3, None]},
        "kind": {"const": "a.b"},
    },
    "required": ["name", "paid"],
    "additionalProperties": False,
}

atoms = st.sampled_from(["a", "b", "ខ", "🌊", ".", "[^a]", "[a-ខ]", r"\d", r"\W", r"\s", "(?i:A)", "(?s:.)", ""])
patterns = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.tuples(inner, inner).map("".join),
        st.tuples(inner, inner).map(lambda pair: f"({pair[0]}|{pair[1]})"),
        st.tuples(inner, st.sampled_from(["*", "+", "?", "{2}", "{1,2}", "{2,}", "*?"])).map("(?:%s)%s".__mod__),
    ),
    max_leaves=4,
)
TEXTS = ["".join(letters) for length in range(4) for letters in product("abខ🌊٣\n", repeat=length)]


class Whim:
    """A model that knows nothing, and has a taste for long tokens."""

    end_id = len(TOKENS) - 1

    def logits(self, ids):
        return np.array([[0.0] * 256 + [3.0] * (len(TOKENS) - 256)])


@cache
def any_json():
    return Json(SMALL)


def state_after(constraint, text):
    state = constraint.start
    for byte in text:
        if not constraint.allowed(state)[byte]:
            return None
        state = constraint.after(state, byte)
    return state


@given(patterns)
def test_an_automaton_accepts_what_python_does(pattern):
    automaton = compile_pattern(pattern)
    assert [text for text in TEXTS if automaton.matches(text)] == [x for x in TEXTS if re.fullmatch(pattern, x)]


@pytest.mark.parametrize("pattern", [".", r"\w", r"(?a)\w", r"[^\d]", "(?i)[k-s]", "[\u07ff-\U00010000]", "^a$|^b$"])
def test_every_character_is_judged_as_python_judges_it(pattern):
    automaton, rng = compile_pattern(pattern), np.random.default_rng(0)
    points = {*range(0x2200), 0xD7FF, 0xE000, 0xFFFF, 0x10000, 0x10001, 0x10FFFF, *rng.integers(0xE000, 0x110000, 2000)}
    assert all(automaton.matches(chr(point)) == bool(re.fullmatch(pattern, chr(point))) for point in points)


@given(st.lists(st.sampled_from(b"a\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xe0\xed\xef\xf0\xf4\xf5"), max_size=4).map(bytes))
def test_only_well_formed_utf8_is_accepted(spelt):
    automaton = compile_pattern("(?s).*")
    state = automaton.walk(spelt)
    assert (state != DEAD and automaton.accepting[state]) == (spelt.decode(errors="ignore").encode() == spelt)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(a", "not a regular expression"),
        ("a{99999999999}", "not a regular expression"),
        ("(?=a)a", "look-ahead"),
        ("(?<!a)b", "look-behind"),
        (r"(a)\1", "back-reference"),
        (r"\bcat", r"\\b"),
        ("a$b", "not at an end"),
        ("(^a)*", "not at an end"),
        ("a++", "possessive"),
        ("(?>a)", "atomic"),
        ("(a)?(?(1)b|c)", "conditional"),
        ("(?P<x>a)(?P=x)", "back-reference"),
        (r"a[^\s\S]", "no character"),
        ("(a|b)*a(a|b){40}", "more than 10,000 states"),
        (r"\w{100}", "more than 10,000 states"),
        ("((a{999}){999}){999}", "50,000 parts"),
        ("(){999999999}", "50,000 parts"),
        ("(a?){9000}", "too many ways"),
        ("(" * 2000 + ")" * 2000, "nested too deeply"),
        ("a" * 20_001, "at most 20,000 characters"),
    ],
    ids=lambda value: value[:24],
)
def test_what_cannot_be_compiled_is_refused_by_name(pattern, cause):
    with pytest.raises(ValueError, match=cause):
        compile_pattern(pattern)


@pytest.mark.parametrize("pattern", ["a*", r'\{"a": ?(true|12+)\}', "(ខ្|ab)+", "<end>", "[^a]b"])
def test_the_index_is_what_checking_every_token_gives(pattern):
    """The check is `regex`'s partial matching, on the bytes, which knows nothing of our automaton."""
    anything = r"(?:[^a\x80-\xff]|[\xc2-\xdf]T|\xe0[\xa0-\xbf]T|\xed[\x80-\x9f]T|[\xe1-\xec\xee\xef]TT"
    anything += r"|\xf0[\x90-\xbf]TT|[\xf1-\xf3]TTT|\xf4[\x80-\x8f]TT)"
    spelt = regex.compile(pattern.replace("[^a]", anything.replace("T", r"[\x80-\xbf]")).encode())
    constraint, texts = Pattern(pattern, SMALL), {0: b""}
    for state in (waiting := [0]):
        expected = [bool(spelt.fullmatch(texts[state] + token, partial=True)) for token in TOKENS[:-1]]
        assert constraint.allowed(state).tolist() == constraint.walk_every_token(state).tolist() == [*expected, False]
        assert constraint.may_end(state) == bool(spelt.fullmatch(texts[state]))
        for token in np.flatnonzero(expected):
            if (later := constraint.after(state, token)) not in texts:
                texts[later] = texts[state] + TOKENS[token]
                waiting.append(later)
    assert len(texts) == len(constraint.automaton.moves)


def test_the_index_is_the_plain_walk_over_a_real_vocabulary():
    constraint = Pattern(r' ?[A-Z][a-z]+ said, "[^"]{1,2}"', load_tokenizer("stories"))
    for state in range(len(constraint.automaton.moves)):
        assert np.array_equal(constraint.allowed(state), constraint.walk_every_token(state))


def test_a_token_with_no_bytes_is_never_allowed():
    constraint = Pattern("a*", Tokenizer([b"", b"a"], [], {}))
    assert constraint.allowed(0).tolist() == constraint.walk_every_token(0).tolist() == [False, True]


@pytest.mark.slow
def test_gpt2s_index_is_brute_forces_and_outlines():
    hub_file("openai-community/gpt2", "tokenizer.json")
    gpt2, outlines = load_tokenizer("openai-community/gpt2"), peer("outlines_core")
    pattern = r'\{"name": "[^"]{1,3}", "age": [0-9]+\}'
    ours = Pattern(pattern, gpt2)
    theirs = outlines.Index(pattern, outlines.Vocabulary(50256, {t: [i] for i, t in enumerate(gpt2.tokens[:-1])}))
    state, other = ours.start, theirs.get_initial_state()
    for token in gpt2.encode('{"name": "Aខ", "age": 42}'):
        allowed = np.flatnonzero(ours.allowed(state)).tolist()
        assert allowed == sorted(theirs.get_allowed_tokens(other))
        assert allowed == [i for i, t in enumerate(gpt2.tokens[:-1]) if ours.automaton.walk(t, state) != DEAD]
        state, other = ours.after(state, token), theirs.get_next_state(other, token)
    assert ours.may_end(state)


def test_a_state_may_allow_both_the_end_and_more_text():
    replies = generate_batch(Whim(), [[0]] * 50, 99, rng=np.random.default_rng(0), constraint=Pattern("(ab)*", SMALL))
    assert {"", "ab", "abab"} <= {SMALL.decode(reply.ids) for reply in replies}


@pytest.mark.parametrize(("limit", "reason"), [(0, "limit"), (2, "limit"), (3, "end"), (9, "end")])
def test_only_a_complete_text_has_ended(limit, reason):
    reply = generate(Whim(), [0], limit, constraint=Pattern("xyz", SMALL))
    assert (SMALL.decode(reply), reply.stop_reason) == ("xyz"[:limit], reason)


def test_a_vocabulary_that_does_not_suit_is_named():
    with pytest.raises(ValueError, match="constraint is for 1 tokens"):
        list(generate(Whim(), [0], 1, constraint=Pattern("a", Tokenizer([b"a"], [], {}))))
    with pytest.raises(ValueError, match="cannot spell"):
        list(generate(Whim(), [0], 1, constraint=Pattern("b", Tokenizer([b"a"] * len(TOKENS), [], {}))))


@pytest.mark.parametrize("pattern", [r"[ក-អ]{2}\d?", r" (Tim|Lily) (is|was) [a-z]{3,8}\.", r"[^\n]{1,4}"])
def test_a_thousand_samples_of_the_story_model_match(pattern):
    model, tokenizer, rng = load_model("stories"), load_tokenizer("stories"), np.random.default_rng(0)
    replies = generate_batch(model, [[model.end_id]] * 1000, 30, 1.5, rng=rng, constraint=Pattern(pattern, tokenizer))
    texts = [b"".join(tokenizer.tokens[index] for index in reply.ids).decode() for reply in replies]
    assert all(re.fullmatch(pattern, text) for text in texts) and len(set(texts)) > 100


def test_a_thousand_samples_that_end_parse_as_json():
    replies = generate_batch(Whim(), [[0]] * 2200, 40, rng=np.random.default_rng(0), constraint=any_json())
    texts = [SMALL.decode(reply.ids) for reply in replies if reply.stop_reason == "end"]
    values = [json.loads(text) for text in texts]
    assert len(values) >= 1000 and {type(value) for value in values} == {list, dict}
    assert any(isinstance(inner, list | dict) for value in values for inner in value)
    for reply in replies:
        if reply.stop_reason == "limit":
            with pytest.raises(json.JSONDecodeError):
                json.loads(SMALL.decode(reply.ids))


plain_values = st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.sampled_from([0.5, -1e-07]) | st.text()
nested = st.recursive(plain_values, lambda x: st.lists(x) | st.dictionaries(st.text('a{]"'), x), max_leaves=6)


@given(nested, st.sampled_from([(",", ":"), (", ", ": ")]), st.data())
def test_any_json_can_be_written_and_a_long_token_is_allowed_if_its_bytes_are(value, separators, data):
    spelt, constraint = json.dumps([value], ensure_ascii=False, separators=separators).encode(), any_json()
    assert constraint.may_end(state_after(constraint, spelt))
    so_far = spelt[: data.draw(st.integers(0, min(len(spelt) - 1, 12)))]
    state = state_after(constraint, so_far)
    assert not constraint.may_end(state)
    assert constraint.allowed(state)[256:-1].tolist() == [
        bool(state_after(constraint, so_far + t)) for t in TOKENS[256:-1]
    ]


@pytest.mark.parametrize(
    "text", ["[}", "[1,]", "{1", '{"a"}', "[]]", "[][", "[01", '["\n', "[\0", "[[][", "1", "[" * 33]
)
def test_a_text_that_cannot_become_json_is_stopped_at_its_last_byte(text):
    assert state_after(any_json(), text[:-1].encode()) and state_after(any_json(), text.encode()) is None
    assert DEEPEST == 32


def test_a_thousand_samples_are_valid_under_their_schema():
    constraint, validator = Pattern(schema_pattern(SCHEMA), SMALL), jsonschema.Draft202012Validator(SCHEMA)
    replies = generate_batch(Whim(), [[0]] * 1000, 300, rng=np.random.default_rng(0), constraint=constraint)
    values = [json.loads(SMALL.decode(reply.ids)) for reply in replies]
    assert all(map(validator.is_valid, values))
    assert {value["size"] for value in values} == set(SCHEMA["properties"]["size"]["enum"])
    assert {len(value["name"]) for value in values} == {2, 3, 4, 5}
