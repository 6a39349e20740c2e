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
_COMMON = {
    "$ + 1": ("off-by-one", "{} is out by one."),
    "$ - 1": ("off-by-one", "{} is out by one."),
    "-$": ("sign", "A sign is wrong at {}."),
    "$.copy()": ("shared", "{} is not copied, so a later change to one name for it shows under every other."),
    "np.array($)": ("list-for-array", "{} is not a NumPy array there, and is used as if it were one."),
    "np.array($, dtype=float)": ("integers", "{} can hold whole numbers, and then any fraction is cut off."),
    "$.T": _AXES,
    "$.swapaxes(-1, -2)": _AXES,
    "$[:, None]": _LINED_UP,
    "$[..., None]": _LINED_UP,
    "$ ** 2": _POWER,
    "$ ** 0.5": _POWER,
    "$ * 2": _SCALE,
    "$ / 2": _SCALE,
    "$[::-1]": ("order", "Look at the direction in which {} is taken."),
    "np.sum($)": _TOTAL,
    "np.mean($)": _TOTAL,
    "1 - $": ("complement", "{} and what is left of the whole are mixed up there."),
}
_RARER = {
    "1 / $": ("operator", "{} is upside down, or multiplies where it should divide."),
    "abs($)": ("missing-step", "{} can be negative, and there only its size should count."),
    "np.log($)": ("logarithm", "Look at whether {} should be a logarithm there, or the thing itself."),
    "np.exp($)": ("logarithm", "Look at whether {} should be a logarithm there, or the thing itself."),
    "np.tanh($)": _STEP,
    "np.maximum($, 0)": ("missing-step", "Nothing stops {} from going below 0."),
    "np.minimum($, 1)": ("missing-step", "Nothing stops {} from going above 1."),
    "np.sum($, axis=0)": _TOTAL,
    "np.sum($, axis=-1)": _TOTAL,
    "(lambda v: v / np.sum(v))($)": ("not-normalised", "The numbers in {} are not yet shares of their total."),
    "(lambda v: v - np.max(v, axis=-1, keepdims=True))($)": ("overflow", "{} can be too large, or too far below 0."),
    "$.swapaxes(-2, -3)": _AXES,
    "np.ravel($)": _LINED_UP,
    "$[0]": _ONE,
    "$[-1]": _ONE,
    "$[1:]": ("off-by-one", "{} has one entry too many."),
    "$[:-1]": ("off-by-one", "{} has one entry too many."),
    "[$]": ("missing-list", "{} is one thing, where a list of things is wanted."),
    "list($)": ("list-for-array", "{} is used as if it were a list of your own, and it is not."),
    "set($)": ("repeats", "{} can hold the same thing twice."),
    "int($)": ("whole-number", "{} must be a whole number there."),
    "len($)": ("missing-step", "{} is the thing itself, where its size is wanted."),
    "reversed(list($))": ("order", "Look at the direction in which {} is taken."),
    "$.items()": ("keys-only", "Going through the dictionary {} gives only its keys."),
    "$.value": ("object-for-value", "{} is an object, where the number that it holds is wanted."),
    "$.any()": ("many-truths", "{} is many truths, where one is wanted."),
}


def common_steps(code: Source) -> Iterator[Edit]:
    return _wrapped(code, _COMMON)


def rarer_steps(code: Source) -> Iterator[Edit]:
    return _wrapped(code, _RARER)


def _wrapped(code: Source, patterns: dict[str, tuple[str, str]]) -> Iterator[Edit]:
    nodes = [node for node in _largest_first(code) if not isinstance(node, ast.Constant)]
    for pattern, (kind, words) in patterns.items():
        for node in nodes:
            yield wrap(code, node, pattern, kind, words.replace("{}", code.quoted(node)), f"{pattern} {code.of(node)}")


def sizes(code: Source) -> Iterator[Edit]:
    """One size for another, and a variable for a number that was typed in."""
    for node in code.values():
        text, names = code.of(node), code.names_at(node)
        is_size = text.startswith("len(") or text.endswith(".size") or ".shape[" in text.rpartition(" ")[2]
        if is_size and isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
            kind, words, others = "wrong-size", f"{code.quoted(node)} is not the size that is needed there.", names
        elif number_in(code, node) is not None:
            kind, others = "fixed-number", names
            words = f"{code.quoted(node)} is typed in as a fixed number, where it should depend on the arguments."
        else:
            continue
        for other in (*others, *sizes_of(names)):
            yield swap(code, node, other, kind, words, f"{text} to {other}")


def sizes_of(names: list[str]) -> list[str]:
    return [pattern.format(name) for pattern in ("len({})", "np.shape({})[-1]", "np.size({})") for name in names]


def terms(code: Source) -> Iterator[Edit]:
    """A variable that should have been brought in."""
    nodes = [node for node in _largest_first(code) if not isinstance(node, ast.Constant | ast.Tuple)]
    factor, term = ("missing-factor", "A factor is missing at {}."), ("missing-term", "A term is missing at {}.")
    count = ("sum-or-mean", "{} still has to be shared out, as a total is for an average.")
    patterns = {"$ / len(%)": count, "$ * %": factor, "$ / %": factor, "$ + %": term, "$ - %": term}
    patterns |= {"% + $": term, "$ * len(%)": factor, "$ * (1 - %)": factor, "$ / (1 - %)": factor}
    for node in nodes:
        for pattern, (kind, words) in patterns.items():
            for name in code.names_at(node):
                yield wrap(code, node, pattern.replace("%", name), kind, words.replace("{}", code.quoted(node)))


def _largest_first(code: Source) -> list[ast.expr]:
    return sorted(code.values(), key=lambda node: sum(isinstance(outer, ast.expr) for outer in code.around(node)))
