"""The names that a statement binds and reads are those that Python's own run of it does."""

import pytest

from lmcourse.exercises.statements import statements


class Watched(dict):
    """A notebook's names, in which any that is missing is 1, or a decorator if its name says so."""

    def __init__(self):
        self.asked = set()

    def __missing__(self, name):
        self.asked.add(name)
        return (lambda function: function) if name == "wrap" else 1


@pytest.mark.parametrize(
    "source",
    [
        "def f(x=0, y=x): return x + y + z",
        "@wrap\ndef f(wrap=0): return wrap",
        "def f():\n    match [a]:\n        case [first, *rest]: return first, rest",
        "def f(): return [last := k for k in (a, b)], last",
        "def f():\n    def top(x): return x + a\n    return top(b)",
        "def f():\n    n = 0\n    def g():\n        nonlocal n\n        n += a\n    g()",
        "def f():\n    def g(a): return a\n    return g(0) + a",
        "f = lambda x=0: [x * k + a for k in (1, 2)]",
        "n += a",
        "match [a]:\n    case [first, *rest]: pass",
        "kept = [last := k for k in (a, b)]",
    ],
)
def test_the_names_are_pythons(source):
    [statement], names = statements(source), Watched()
    exec(source, names)
    names.get("f", int)()
    assert (statement.reads, statement.binds) == (names.asked, names.keys() - {"__builtins__"})


def test_a_function_that_cannot_be_compiled_spoils_no_other_statement():
    good, bad = statements("def f(x): return x + a\ndef g(x, x): return b")
    assert (good.binds, good.reads, bad.binds, bad.kind) == ({"f"}, {"a"}, {"g"}, good.kind)
