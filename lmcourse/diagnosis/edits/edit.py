"""One small edit to some code, with what a learner is told if it turns out to mend their answer."""

import ast
from dataclasses import dataclass

from lmcourse.diagnosis.source import Change, Located, Source


@dataclass(frozen=True)
class Edit:
    kind: str  # The diagnosis's id.
    line: int
    changes: tuple[Change, ...]
    words: str  # They name the place and the kind of slip, and never the new code.
    habit: str = ""  # Edits with the same habit are also tried all together, as a slip is often made twice.


def swap(code: Source, node: Located, text: str, kind: str, words: str, habit: str = "") -> Edit:
    """An expression goes in with brackets, so that it binds as the old one did."""
    is_value = isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    is_index = isinstance(node, ast.Slice) or (isinstance(node, ast.Tuple) and ":" in text)
    change = code.put(node, f"({text})" if is_value and not is_index else text)
    return Edit(kind, node.lineno, (change,), words, habit)


def wrap(code: Source, node: ast.expr, pattern: str, kind: str, words: str, habit: str = "") -> Edit:
    """`pattern` has a `$` for the expression."""
    before, after = pattern.split("$")
    start, end = code.start(node), code.end(node)
    return Edit(kind, node.lineno, (Change(start, start, f"({before}("), Change(end, end, f"){after})")), words, habit)
