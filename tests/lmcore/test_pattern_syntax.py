"""The pattern parser against Python's `re`, over the whole of its syntax."""

import random
import re
from itertools import product

import pytest

from lmcore.automata import compile_pattern

from support import ROOT

PIECES = [
    *"aabA1,- \n#]{}é.*+?||()",
    *["(?:", "(?i:", "(?-i:", "(?x:", "(?-x:", "(?s:", "(?P<n>", "(?#|)", r"(?#\))"],
    *["{2}", "{0}", "{,2}", "{1,}", "{,}", "{1,2}", "{}", "{ 1}", "*?"],
    *["[ab]", "[^a]", "[]a]", "[^]]", "[a-]", r"[\]\b]", "[ #]"],
    *[r"\s", r"\n", r"\ ", r"\#", r"\)", "\\\n", r"\x61", r"\141", r"\061", r"\u00e9", r"\N{DIGIT ONE}", r"\é"],
]
TEXTS = ["".join(letters) for length in range(3) for letters in product("abA1,- \n#]{}é)", repeat=length)]


def assert_same_as_python(pattern, texts):
    automaton, python = compile_pattern(pattern), re.compile(pattern)
    assert [text for text in texts if automaton.matches(text)] == list(filter(python.fullmatch, texts)), pattern


def test_any_row_of_pieces_means_what_it_does_to_python():
    rng, compared = random.Random(0), 0
    for _ in range(500):
        pattern = rng.choice(["", "", "(?x)", "(?i)"]) + "".join(rng.choices(PIECES, k=rng.randint(1, 4)))
        pattern += ")" * (pattern.count("(") - pattern.count(")"))
        try:
            re.compile(pattern)
        except re.error:
            with pytest.raises(ValueError, match="not a regular expression"):
                compile_pattern(pattern)
            continue
        if not re.search(r"[*+?}]\+", pattern):  # A possessive repeat.
            assert_same_as_python(pattern, TEXTS)
            compared += 1
    assert compared > 300


@pytest.mark.parametrize(
    ("pattern", "match", "near_miss"),
    [
        (r"\Aab\Z", "ab", "ab\n"),
        ("(?:)^a(?#end)$", "a", ""),
        ("(^a$)|(^a$)|^$", "", "aa"),
        ("cat|car|ca", "ca", "c"),
        ("(?x) a + # many | few\n b", "aab", "a"),
        ("a(?#the repeat passes over this){2}", "aa", "a"),
        ("a{1,2", "a{1,2", "a"),
        (r"(?a)\d(?u:\d)", "1٣", "٣1"),
        (r"(?i)a(?-i:b)", "Ab", "AB"),
        (r"\0\018\1011\U0001F30A", "\0\x018A1🌊", "\0\x01A1🌊"),
        (r"a(?=b){0}", "a", "ab"),
    ],
)
def test_a_corner_of_the_syntax(pattern, match, near_miss):
    assert re.fullmatch(pattern, match) and not re.fullmatch(pattern, near_miss)
    assert_same_as_python(pattern, [match, near_miss])


def test_no_module_imports_the_private_parts_of_re():
    private = re.compile(r"\bre\._|\bfrom re import\b[^\n]*\b_|\b(_sre|sre_(parse|compile|constants))\b")
    assert all(map(private.search, ['import_module("re._parser")', "from re import A, _parser", "import sre_parse"]))
    sources = [path for package in ("lmcore", "lmcourse") for path in (ROOT / package).rglob("*.py")]
    assert len(sources) > 100
    assert [path for path in sources if private.search(path.read_text(encoding="utf-8"))] == []
