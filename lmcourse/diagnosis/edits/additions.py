"""Edits that add what was left out. There are many, so they are tried last."""

import ast
from collections.abc import Iterator

from lmcourse.diagnosis.edits.edit import Edit, swap, wrap
from lmcourse.diagnosis.edits.expressions import number_in
from lmcourse.diagnosis.source import Source

_SCALE = ("factor", "{} is too large or too small by a fixed factor.")
_AXES = ("transposed", "Look at which way round the axes of {} are.")
_LINED_UP = ("broadcasting", "Look at the shape of {}, and at which axis it lines up with.")
_ONE = ("wrong-part", "{} is the whole, where only one of its parts is wanted.")
_POWER = ("power", "A square or a square root is missing at {}.")
_STEP = ("missing-step", "Something is still to be done to {} before it is used there.")
_TOTAL = ("missing-step", "{} is still many numbers, where they should have been brought together.")
_LOG = ("logarithm", "Look at whether {} should be a logarithm there, or the thing itself.")
_BY_ONE = ("off-by-one", "{} is out by one.")
_TOO_MANY = ("off-by-one", "{} has one entry too many.")
_DIRECTION = ("order", "Look at the direction in which {} is taken.")

_ARRAY, _MANY = "vector matrix", "vector matrix list"
_NUMBERS = f"int float {_ARRAY}"
Patterns = dict[str, tuple[str, tuple[str, str]]]  # Each has the kinds of value that it suits, an id and words.

_COMMON: Patterns = {
    "$.copy()": (f"{_MANY} dict", ("shared", "{} is not copied, so a change under one name shows under every other.")),
    "np.array($)": ("list", ("list-for-array", "{} is not a NumPy array there, and is used as if it were one.")),
    "np.array($, dtype=float)": (_MANY, ("integers", "{} can hold whole numbers, and then any fraction is cut off.")),
    "$.items()": ("dict", ("keys-only", "Going through the dictionary {} gives only its keys.")),
    "$.value": ("object", ("object-for-value", "{} is an object, where the number that it holds is wanted.")),
    "$.any()": ("truths", ("many-truths", "{} is many truths, where one is wanted.")),
    "int($)": ("float", ("whole-number", "{} must be a whole number there.")),
    "$ + 1": (_NUMBERS, _BY_ONE),
    "$ - 1": (_NUMBERS, _BY_ONE),
    "-$": (_NUMBERS, ("sign", "A sign is wrong at {}.")),
    "$.T": ("matrix", _AXES),
    "$.swapaxes(-1, -2)": ("matrix", _AXES),
    "$[0]": (_MANY, _ONE),
    "$[-1]": (_MANY, _ONE),
    "$[..., None]": (_ARRAY, _LINED_UP),
    "$[:, None]": ("matrix", _LINED_UP),
    "np.ravel($)": ("matrix", _LINED_UP),
    "$ * 2": (_NUMBERS, _SCALE),
    "$ / 2": (_NUMBERS, _SCALE),
    "$ ** 2": (_NUMBERS, _POWER),
    "$ ** 0.5": (_NUMBERS, _POWER),
    "$[::-1]": (f"{_MANY} text", _DIRECTION),
    "np.sum($)": (_MANY, _TOTAL),
    "np.mean($)": (_MANY, _TOTAL),
    "1 - $": (_NUMBERS, ("complement", "{} and what is left of the whole are mixed up there.")),
}
_RARER: Patterns = {
    "1 / $": (_NUMBERS, ("operator", "{} is upside down, or multiplies where it should divide.")),
    "abs($)": (_NUMBERS, ("missing-step", "{} can be negative, and there only its size should count.")),
    "np.log($)": (_NUMBERS, _LOG),
    "np.exp($)": (_NUMBERS, _LOG),
    "$ > 0": (_ARRAY, ("missing-step", "{} holds the values, where only whether each is above 0 is wanted.")),
    "np.tanh($)": (_NUMBERS, _STEP),
    "np.maximum($, 0)": (_NUMBERS, ("missing-step", "Nothing stops {} from going below 0.")),
    "np.minimum($, 1)": (_NUMBERS, ("missing-step", "Nothing stops {} from going above 1.")),
    "np.sum($, axis=0)": ("matrix", _TOTAL),
    "np.sum($, axis=-1)": ("matrix", _TOTAL),
    "(lambda v: v / np.sum(v))($)": (_MANY, ("not-normalised", "The numbers in {} are not yet shares of their total.")),
    "(lambda v: v - np.max(v, axis=-1, keepdims=True))($)": (_MANY, ("overflow", "{} can be too far from 0.")),
    "$.swapaxes(-2, -3)": ("matrix", _AXES),
    "$[1:]": (f"{_MANY} text", _TOO_MANY),
    "$[:-1]": (f"{_MANY} text", _TOO_MANY),
    "[$]": (f"{_NUMBERS} text object", ("missing-list", "{} is one thing, where a list of things is wanted.")),
    "list($)": (f"{_MANY} text object", ("list-for-array", "{} is used as if it were a list of your own.")),
    "set($)": (_MANY, ("repeats", "{} can hold the same thing twice.")),
    "len($)": (f"{_MANY} text dict", ("missing-step", "{} is the thing itself, where its size is wanted.")),
    "reversed(list($))": ("object", _DIRECTION),
}


def common_steps(code: Source) -> Iterator[Edit]:
    return _wrapped(code, _COMMON)


def rarer_steps(code: Source) -> Iterator[Edit]:
    return _wrapped(code, _RARER)


def _wrapped(code: Source, patterns: Patterns) -> Iterator[Edit]:
    nodes = [node for node in _largest_first(code) if not isinstance(node, ast.Constant)]
    for pattern, (suits, (kind, words)) in patterns.items():
        for node in (node for node in nodes if code.may_be(node, suits)):
            yield wrap(code, node, pattern, kind, words.replace("{}", code.quoted(node)), f"{pattern} {code.of(node)}")


def sizes(code: Source) -> Iterator[Edit]:
    """One size for another, and a variable for a number that was typed in."""
    for node in (node for node in code.values() if code.may_be(node, "int float")):
        text = code.of(node)
        is_size = text.startswith("len(") or text.endswith(".size") or ".shape[" in text.rpartition(" ")[2]
        if is_size and isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
            kind, words = "wrong-size", f"{code.quoted(node)} is not the size that is needed there."
        elif number_in(code, node) is not None:
            kind = "fixed-number"
            words = f"{code.quoted(node)} is typed in as a fixed number, where it should depend on the arguments."
        else:
            continue
        for other in (*code.names_of(_NUMBERS, node), *sizes_of(code.names_of(_MANY, node))):
            yield swap(code, node, other, kind, words, f"{text} to {other}")


def sizes_of(names: list[str]) -> list[str]:
    return [pattern.format(name) for pattern in ("len({})", "np.shape({})[-1]", "np.size({})") for name in names]


def terms(code: Source) -> Iterator[Edit]:
    """A variable that should have been brought in."""
    nodes = [node for node in _largest_first(code) if not isinstance(node, ast.Constant | ast.Tuple)]
    term = ("missing-term", "{} leaves out something that it should depend on.")
    count = ("sum-or-mean", "{} still has to be shared out, as a total is for an average.")
    patterns = {"$ / len(%)": count, "$ * %": term, "$ / %": term, "$ + %": term, "$ - %": term}
    patterns |= dict.fromkeys(["% + $", "$ - len(%)", "$ * len(%)", "$ * (1 - %)", "$ / (1 - %)"], term)
    for node in (node for node in nodes if code.may_be(node, _NUMBERS)):
        numbers, many = code.names_of(_NUMBERS, node), code.names_of(_MANY, node)
        for pattern, (kind, words) in patterns.items():
            for name in many if "len" in pattern else numbers:
                whole, said = pattern.replace("%", name), words.replace("{}", code.quoted(node))
                yield wrap(code, node, whole, kind, said, f"{whole} {code.of(node)} in {node.lineno}")


def _largest_first(code: Source) -> list[ast.expr]:
    return sorted(code.values(), key=lambda node: sum(isinstance(outer, ast.expr) for outer in code.around(node)))
