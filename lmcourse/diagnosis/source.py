"""A learner's code as text and as a tree, so that a part of it can be quoted or replaced."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple, TypeVar

Node = TypeVar("Node", bound=ast.AST)
Located = ast.expr | ast.stmt | ast.keyword | ast.arg
Function = ast.FunctionDef | ast.Lambda

_LONGEST_QUOTE = 160


class Change(NamedTuple):
    """New text for a stretch of the code. Places count bytes, as the tree's do."""

    start: int
    end: int
    text: str


class Source:
    """The text is written out afresh from its tree: one statement to a line, and four spaces to a level."""

    def __init__(self, text: str) -> None:
        with warnings.catch_warnings(action="ignore"):
            self.text = ast.unparse(ast.parse(text))
            self.tree = ast.parse(self.text)
        self._bytes = self.text.encode()
        self._starts = [0, *accumulate(len(line) + 1 for line in self._bytes.split(b"\n"))]
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self._nodes = list(_in_order(self.tree))
        self._names = {node: names_set_in(node) for node in self._nodes if isinstance(node, Function)}
        self._values = [node for node in self.all(ast.expr) if self._is_value(node)]
        self.kinds: dict[ast.expr, set[str]] | None = None  # What each value was, once a failing case has been watched.

    def all(self, kind: type[Node]) -> list[Node]:
        return [node for node in self._nodes if isinstance(node, kind)]

    def start(self, node: Located) -> int:
        return self._starts[node.lineno - 1] + node.col_offset

    def end(self, node: Located) -> int:
        return self._starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)

    def between(self, start: int, end: int) -> str:
        return self._bytes[start:end].decode()

    def of(self, node: Located) -> str:
        return self.between(self.start(node), self.end(node))

    def quoted(self, node: Located) -> str:
        return quoted(self.of(node))

    def line(self, number: int) -> str:
        return quoted(self.text.split("\n")[number - 1])

    def put(self, node: Located, text: str) -> Change:
        return Change(self.start(node), self.end(node), text)

    def put_above(self, node: ast.stmt, line: str) -> Change:
        return Change(self.start(node), self.start(node), f"{line}\n{' ' * node.col_offset}")

    def changed(self, *changes: Change) -> str:
        text = self._bytes
        for start, end, new in sorted(changes, reverse=True):
            text = text[:start] + new.encode() + text[end:]
        return text.decode()

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """What holds it, from the inside out."""
        while node in self.parents:
            yield (node := self.parents[node])

    def functions_around(self, node: ast.AST) -> list[Function]:
        return [outer for outer in self.around(node) if isinstance(outer, Function)]

    def names_at(self, node: ast.AST) -> list[str]:
        """The parameters and variables of the functions that hold it."""
        functions = self.functions_around(node)
        names = [name for function in functions[-1:] for name in self._names[function]]
        return [name for name in names if name not in ("self", "_")]

    def values(self) -> list[ast.expr]:
        """The expressions that are worked out for their value: no target, annotation, message or function's name."""
        return self._values

    def may_be(self, node: ast.expr, kinds: str) -> bool:
        """`kinds` are words. What a failing case never reaches is nothing at all."""
        return self.kinds is None or not self.kinds.get(node, set()).isdisjoint(kinds.split())

    def names_of(self, kinds: str, node: ast.AST) -> list[str]:
        """Those of `names_at` that may be of these kinds. One that the case never reads may be of any."""
        uses = [x for x in self._values if isinstance(x, ast.Name) and (self.kinds is None or x in self.kinds)]
        unfit = {x.id for x in uses} - {x.id for x in uses if self.may_be(x, kinds)}
        return [name for name in self.names_at(node) if name not in unfit]

    def _is_value(self, node: ast.expr) -> bool:
        parent = self.parents[node]
        if isinstance(node, ast.Slice | ast.Starred | ast.Lambda) or isinstance(parent, ast.Expr):
            return False
        if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load) or getattr(parent, "func", None) is node:
            return False
        if isinstance(node, ast.Tuple) and any(isinstance(item, ast.Slice) for item in node.elts):
            return False
        is_module = isinstance(node, ast.Name) and isinstance(parent, ast.Attribute)
        return self.matters(node) and not (is_module and self.of(node) in ("np", "math", "re", "self"))

    def matters(self, node: ast.AST) -> bool:
        """Whether a result can depend on it."""
        for inner in (node, *self.around(node)):
            outer = self.parents.get(inner)
            if isinstance(outer, ast.Raise | ast.JoinedStr | ast.Assert) or called(inner) == "print":
                return False
            if inner in (getattr(outer, "annotation", None), getattr(outer, "returns", None)):
                return False
        return True


def quoted(code: str) -> str:
    code = code.strip().split("\n")[0].replace("`", "'")
    return f"`{code if len(code) <= _LONGEST_QUOTE else code[:_LONGEST_QUOTE] + ' …'}`"


def as_written(words: str, typed: str) -> str:
    """With each quotation of the code as the learner spelt it, and not as it is written out from its tree."""
    spellings: dict[str, str] = {}
    with suppress(SyntaxError, RecursionError), warnings.catch_warnings(action="ignore"):
        lines = [line.encode() for line in typed.split("\n")]
        for node in ast.walk(ast.parse(typed)):
            if isinstance(node, ast.expr | ast.stmt):
                is_whole = node.end_lineno == node.lineno
                text = lines[node.lineno - 1][node.col_offset : node.end_col_offset if is_whole else None].decode()
                if is_whole or text.rstrip().endswith(":"):
                    tidy = ast.unparse(node)
                    spellings.setdefault(quoted("el" * text.startswith("elif") + tidy), quoted(text))
    return re.sub(r"`[^`]+`", lambda quote: spellings.get(quote[0], quote[0]), words)


def called(node: ast.AST) -> str:
    """The `sum` of `sum(x)`, `np.sum(x)` or `x.sum()`. Empty if it is no call."""
    function = node.func if isinstance(node, ast.Call) else None
    return function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", "")


def parameters_of(function: Function) -> list[str]:
    taken = function.args
    return [each.arg for each in (*taken.posonlyargs, *taken.args, *taken.kwonlyargs)]


def names_set_in(node: ast.AST) -> list[str]:
    """Parameters first."""
    parts = list(_in_order(node))
    stored = [part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)]
    return list(dict.fromkeys([*(part.arg for part in parts if isinstance(part, ast.arg)), *stored]))


def names_read_in(node: ast.AST) -> set[str]:
    parts = list(ast.walk(node))
    added_to = {part.target for part in parts if isinstance(part, ast.AugAssign)}
    return {x.id for x in parts if isinstance(x, ast.Name) and (isinstance(x.ctx, ast.Load) or x in added_to)}


def _in_order(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    for child in ast.iter_child_nodes(node):
        yield from _in_order(child)
