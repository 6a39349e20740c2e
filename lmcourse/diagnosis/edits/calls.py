"""Edits to a call: its axis, its options, or a function that is easily taken for another."""

import ast
from collections.abc import Iterator

from lmcourse.diagnosis.edits.edit import Edit, swap
from lmcourse.diagnosis.edits.expressions import subject_of
from lmcourse.diagnosis.source import Change, Source, called

_REDUCING = {"sum", "mean", "max", "min", "var", "std", "prod", "norm", "any", "all", "argmax", "argmin"}
_WITH_AN_AXIS = _REDUCING | {"cumsum", "concatenate", "stack", "repeat", "sort", "argsort", "flip", "roll", "append"}
_ALIKE = (
    "sum mean, sum prod, sum cumsum, sum max, sum len, mean max, max min, argmax argmin, max argmax, min argmin, "
    "maximum minimum, max maximum, min minimum, var std, any all, sort argsort, log log2 log10, log exp, sin cos, "
    "tanh tan, sqrt square, floor ceil round, zeros ones, zeros_like ones_like, append extend, tile repeat, "
    "hstack vstack stack concatenate, tril triu, dot outer multiply, match fullmatch search, random standard_normal, "
    "uniform normal, permutation arange, cumsum cumprod, asarray array, startswith endswith, shuffle permutation, "
    "keys values items, value gradient, tanh sigmoid, list set, find rfind, encode decode, copy deepcopy"
)
_ABOUT = {
    frozenset(["sum", "mean"]): ("sum-or-mean", "Should {} be a total, or an average?"),
    frozenset(["log", "log2"]): ("log-base", "Look at the base of the logarithm in {}."),
    frozenset(["log", "log10"]): ("log-base", "Look at the base of the logarithm in {}."),
    frozenset(["asarray", "array"]): ("changes-input", "{} makes no copy of an array, so the caller's own is changed."),
}
_OPTIONS = {
    "keepdims=True": (_REDUCING, "keepdims", "{} drops an axis, and what is left lines up with the wrong one."),
    "ddof=1": ({"var", "std"}, "option", "What should {} divide by: the number of values, or one fewer?"),
    "kind='stable'": ({"argsort"}, "ties", "{} does not keep ties in their order."),
    "reverse=True": ({"sorted", "sort"}, "order", "Look at the direction of {}."),
    "replace=False": ({"choice"}, "option", "{} can draw the same thing twice."),
    "dtype=float": ({"array", "asarray", "zeros_like", "full", "full_like", "empty_like"}, "integers", "{} makes "
        "an array of whole numbers when it is given those, and any fraction that is put into that is cut off."),
}  # fmt: skip


def axes(code: Source) -> Iterator[Edit]:
    for call in filter(code.matters, code.all(ast.Call)):
        if called(call) not in _WITH_AN_AXIS or not isinstance(call.func, ast.Attribute):
            continue
        by_position = call.args[subject_of(call) is not call.func.value or "linalg" in code.of(call.func) :]
        by_position = by_position if called(call) in _REDUCING else []
        given = next((each.value for each in call.keywords if each.arg == "axis"), next(iter(by_position), None))
        for axis in ("0", "-1", "1", "-2", "None"):
            if given and axis != code.of(given):
                words = f"Look at which axis {code.quoted(call)} works along."
                yield swap(code, given, axis, "axis", words, f"axis {code.of(given)} to {axis}")
            elif not given and axis != "None":
                words = f"{code.quoted(call)} names no axis. Which one should it work along?"
                keeps = called(call) in _REDUCING and "keepdims" not in code.of(call)
                for option in [f"axis={axis}", f"axis={axis}, keepdims=True"][: 1 + keeps]:
                    yield _with_option(code, call, option, "axis", words)


def options(code: Source) -> Iterator[Edit]:
    for call in filter(code.matters, code.all(ast.Call)):
        for option, (functions, kind, words) in _OPTIONS.items():
            if called(call) in functions and option.split("=")[0] not in [each.arg for each in call.keywords]:
                yield _with_option(code, call, option, kind, words.replace("{}", code.quoted(call)))
        for keyword in call.keywords:
            others = [*map(code.of, call.args), *(code.of(x) for x in call.keywords if x is not keyword)]
            words = f"Look at {code.quoted(keyword)} in {code.quoted(call)}."
            text = f"{code.of(call.func)}({', '.join(others)})"
            yield swap(code, call, text, "option", words, f"without {code.of(keyword)}")
        if called(call) == "pop" and len(call.args) < 2:
            text = f"{code.of(call.func)}({'' if call.args else 0})"
            yield swap(code, call, text, "order", f"Look at which end {code.quoted(call)} takes from.")


def _with_option(code: Source, call: ast.Call, option: str, kind: str, words: str) -> Edit:
    end = code.end(call) - 1
    change = Change(end, end, f", {option}" if call.args or call.keywords else option)
    return Edit(kind, call.lineno, (change,), words, option)


def functions(code: Source) -> Iterator[Edit]:
    families = [family.split() for family in _ALIKE.split(", ")]
    for node in filter(code.matters, code.all(ast.expr)):
        parent = code.parents[node]
        call = parent if isinstance(parent, ast.Call) and parent.func is node else None
        old = node.attr if isinstance(node, ast.Attribute) else called(call) if call else ""
        for new in dict.fromkeys(name for family in families if old in family for name in family if name != old):
            kind, words = _ABOUT.get(frozenset([old, new]), ("wrong-function", f"Is `{old}` what you need in {{}}?"))
            words = words.replace("{}", code.quoted(call or node))
            texts = [f"({code.of(node.value)}).{new}"] if isinstance(node, ast.Attribute) else [new, f"np.{new}"]
            for place, text in enumerate(texts):
                yield swap(code, node, text, kind, words, f"{old} to {new} {place}")
        if call and old in ("sum", "max", "min", "any", "all") and isinstance(node, ast.Name):
            words = f"Python's own `{old}`, in {code.quoted(call)}, works on the first axis alone."
            yield swap(code, node, f"np.{old}", "axis", words, f"np.{old}")
            yield swap(code, node, f"lambda x: np.{old}(x, axis=-1)", "axis", words, f"np.{old} along the last")
