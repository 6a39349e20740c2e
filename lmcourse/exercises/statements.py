"""A notebook's code as a list of top-level statements, each with the names it touches.

A function's scopes come from `symtable`. The top level is read from the syntax tree, since there `symtable` misses that
`n += 1` reads `n`, and from Python 3.12 takes a comprehension's variables for the notebook's.
"""

import ast
import re
import symtable
import sys
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_IMPORTS = (ast.Import, ast.ImportFrom)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

_LOOKS_BOUND = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=)", re.MULTILINE)
_MAGIC = re.compile(r"^( *)(?:[%!][a-z].*|[\w.]+\?+)$", re.MULTILINE)
_NAMES_IN_TEXT = {"eval", "exec", "globals", "vars", "get_ipython"}  # With these, any word in a string may be a name.
_OUTPUT = re.compile(r"_{1,3}|_\d+|Out")
_PLAIN_CELL_MAGIC = re.compile(r"^%%(time|capture|prun)\b.*", re.MULTILINE)

IMPORT, DEFINITION, ASSIGNMENT, OTHER, BROKEN = "import", "definition", "assignment", "other", "broken"


@dataclass(frozen=True)
class Statement:
    source: str  # Rewritten from its syntax tree, so comments and spacing make no difference.
    kind: str
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    stores_into: frozenset[str] = frozenset()  # x.a = ... or x[i] = ...
    may_change: frozenset[str] = frozenset()  # x.append(...) or fill(x)
    reads_later: bool = False  # It holds a function, which looks its names up when called.
    changes_later: frozenset[str] = frozenset()  # What such a function sets or changes outside itself.
    plain: bool = False  # It gives names their values, and does nothing else: it calls nothing.
    is_output: bool = False  # The expression that ends a cell, which IPython keeps as `_`.

    @property
    def outputs_read(self) -> list[str]:
        return sorted(filter(_OUTPUT.fullmatch, self.reads))


@lru_cache(maxsize=4096)  # Most cells are the lesson's own, the same for every student.
def statements(source: str) -> tuple[Statement, ...]:
    """The statements of one cell. A cell that does not parse is one BROKEN statement."""
    try:
        found = list(map(_statement, body := _parse(source).body))
    except Exception:  # Odd text gets many kinds of error from the parser and from IPython, and none may stop a class.
        return (Statement(source, BROKEN, frozenset(a or b for a, b in _LOOKS_BOUND.findall(source))),)
    if body and isinstance(body[-1], ast.Expr) and not source.rstrip().endswith(";"):
        found[-1] = replace(found[-1], is_output=True)
    return tuple(found)


@lru_cache(maxsize=256)
def steps(source: str) -> tuple[Statement, ...]:
    """As `statements`, but with loops and branches opened up, so that it shows what is read before it is set."""
    found = statements(source)
    if found and found[0].kind == BROKEN:
        return found
    return tuple(_statement(step) for node in _parse(source).body for step in _opened(node))


def _opened(node: ast.AST) -> Iterator[ast.stmt]:
    match node:
        case ast.For(target=target, iter=value) | ast.withitem(optional_vars=ast.expr() as target, context_expr=value):
            yield ast.Assign([target], value, lineno=1)
        case ast.If(test=value) | ast.While(test=value) | ast.withitem(context_expr=value):
            yield ast.Expr(value)
        case ast.stmt() if not isinstance(node, ast.With | ast.Try):
            yield node
            return
    for part in ("items", "body", "handlers", "orelse", "finalbody"):
        for inner in getattr(node, part, ()):
            yield from _opened(inner)


def _parse(source: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source)
        except SyntaxError:  # It may be IPython's dialect: %magics, !commands, an indented cell.
            source = _PLAIN_CELL_MAGIC.sub("", source)
            if sys.platform == "emscripten":  # A browser has no IPython, and no use for its commands.
                return ast.parse(_MAGIC.sub(r"\1pass", textwrap.dedent(source)))
            from IPython.core.inputtransformer2 import TransformerManager

            return ast.parse(TransformerManager().transform_cell(source))


def _statement(node: ast.stmt) -> Statement:
    outer = list(_same_scope(node))
    source, every = ast.unparse(node), list(ast.walk(node))
    loop_names = {name for part in outer if isinstance(part, ast.For) for name in _binds(part.target)}
    reads = _reads(node) - loop_names
    reads |= set(re.findall(r"\w+", source)) if reads & _NAMES_IN_TEXT else set()
    shared = {name for part in every if isinstance(part, ast.Global) for name in part.names}
    return Statement(
        source,
        _kind(node),
        frozenset(_binds(node)),
        frozenset(reads),
        stores_into=_stored_into(outer),
        may_change=_handed_over(outer),
        reads_later=any(isinstance(part, _FUNCTIONS) for part in every),
        changes_later=(_stored_into(every) | _handed_over(every) | shared) & reads,
        plain=_is_plain(node),
    )


def _stored_into(parts: Sequence[ast.AST]) -> frozenset[str]:
    stores = [part for part in parts if isinstance(part, ast.Attribute | ast.Subscript) and _is_written(part)]
    return frozenset(filter(None, map(_root, stores)))


def _handed_over(parts: Sequence[ast.AST]) -> frozenset[str]:
    """What is given to a call that is made only for its effect."""
    calls = [part.value for part in parts if isinstance(part, ast.Expr) and isinstance(part.value, ast.Call)]
    calls = [call for call in calls if _root(call.func) not in ("print", "display", "plt", "live")]
    owners = [call.func for call in calls if isinstance(call.func, ast.Attribute)]
    return frozenset(filter(None, map(_root, [*owners, *(arg for call in calls for arg in call.args)])))


def _is_plain(node: ast.stmt) -> bool:
    match node:
        case ast.ImportFrom():
            return "*" not in _binds(node)
        case ast.ClassDef(decorator_list=[], bases=[], keywords=[], body=body):
            return all(map(_is_plain, body))
        case ast.FunctionDef(decorator_list=[], args=arguments):
            return not any(isinstance(part, ast.Call) for part in ast.walk(arguments))
        case ast.Assign() | ast.AnnAssign():
            parts = list(ast.walk(node))
            return not _stored_into(parts) and not any(isinstance(part, ast.Call) for part in parts)
    return isinstance(node, ast.Import | ast.Pass) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def _kind(node: ast.stmt) -> str:
    if isinstance(node, _IMPORTS):
        return IMPORT
    if isinstance(node, _DEFINITIONS):
        return DEFINITION
    return ASSIGNMENT if isinstance(node, ast.Assign | ast.AnnAssign) else OTHER


def _is_written(node: ast.Name | ast.Attribute | ast.Subscript) -> bool:
    return not isinstance(node.ctx, ast.Load)


def _root(node: ast.AST) -> str | None:
    """The x of x.a[0].b."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _same_scope(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, (*_FUNCTIONS, *_COMPREHENSIONS, ast.ClassDef)):
        for child in ast.iter_child_nodes(node):
            yield from _same_scope(child)


def _binds(node: ast.AST) -> set[str]:
    names = set()
    for part in _same_scope(node):
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.add(part.id)
        elif isinstance(part, (*_DEFINITIONS, ast.MatchAs, ast.MatchStar)) and part.name:
            names.add(part.name)
        elif isinstance(part, _COMPREHENSIONS):  # A walrus binds its name outside.
            names |= {inner.target.id for inner in ast.walk(part) if isinstance(inner, ast.NamedExpr)}
        elif isinstance(part, ast.alias):
            names.add(part.asname or part.name.split(".")[0])
    return names


def _reads(node: ast.AST) -> set[str]:
    """The names that a piece of code takes from outside itself."""
    if isinstance(node, ast.Name):
        return set() if _is_written(node) else {node.id}
    if isinstance(node, _FUNCTIONS):
        try:
            with warnings.catch_warnings(action="ignore"):
                return _global_names(symtable.symtable(ast.unparse(node), "<cell>", "exec"))
        except SyntaxError:  # Such as two parameters of one name. Running it will say so.
            return set()
    names = {name for child in ast.iter_child_nodes(node) for name in _reads(child)}
    if isinstance(node, ast.AugAssign):
        return names | _binds(node.target)
    if isinstance(node, _COMPREHENSIONS):
        own = {name for loop in node.generators for name in _binds(loop.target)}
        return (names - own) | _reads(node.generators[0].iter)
    return names


def _global_names(scope: symtable.SymbolTable) -> set[str]:
    """Those that a scope, or any inside it, may look up among the notebook's."""
    # Not `is_global`, which takes a function that is named "top" for the top level.
    own = {*scope.get_locals(), *scope.get_frees()} if isinstance(scope, symtable.Function) else set()
    used = {each.get_name() for each in scope.get_symbols() if each.is_referenced() or each.is_declared_global()}
    return (used - own).union(*map(_global_names, scope.get_children()))
