"""Edits to whole lines: how far in they stand, their order, and how they assign."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from textwrap import indent

from lmcourse.diagnosis.edits.edit import Edit, swap
from lmcourse.diagnosis.edits.expressions import SIGNS
from lmcourse.diagnosis.source import Change, Source, called, names_set_in

_LOOPS = (ast.For, ast.While)


def assignments(code: Source) -> Iterator[Edit]:
    for node in code.all(ast.Assign):
        target, value = code.of(node.targets[0]), code.of(node.value)
        if isinstance(node.targets[0], ast.Tuple) or not code.functions_around(node):
            continue
        for sign in "+*-":
            words = f"It throws away what `{target}` already held."
            yield swap(code, node, f"{target} {sign}= {value}", "overwrites", words, f"= to {sign}=")
        if isinstance(node.targets[0], ast.Name) and f"self.{target}" in code.text:
            words = f"`{target}` is a variable of this call alone, so the object does not remember it."
            yield swap(code, node, f"self.{target} = {value}", "missing-self", words, "self")
    for update in code.all(ast.AugAssign):
        target, value, old = code.of(update.target), code.of(update.value), SIGNS.get(type(update.op), "")
        words = f"`{old}=` works in place. Every other name for `{target}`, such as the caller's, sees the change."
        yield swap(code, update, f"{target} = {target} {old} ({value})", "in-place", words, "not in place")
        for new in ("", "+", "-", "*", "/"):
            if new != old:
                kind = "sign" if {old, new} == {"+", "-"} else "operator"
                yield swap(code, update, f"{target} {new}= {value}", kind, f"Look at the `{old}=`.", f"{old} to {new}")


def jumps(code: Source) -> Iterator[Edit]:
    for node in (*code.all(ast.Break), *code.all(ast.Continue)):
        words = "`break` leaves the loop altogether, and `continue` goes on to its next turn."
        yield swap(code, node, "break" if isinstance(node, ast.Continue) else "continue", "break-or-continue", words)
    for choice in code.all(ast.If):
        start = code.start(choice)
        if code.of(choice).startswith("elif"):
            words = "An `elif` is tried only when every test above it has failed."
            yield Edit("condition", choice.lineno, (Change(start, start + 2, ""),), words)
        else:
            if any(x.end_lineno == choice.lineno - 1 and x.col_offset == choice.col_offset for x in code.all(ast.If)):
                words = "An `if` is tried even when a test above it has held."
                yield Edit("condition", choice.lineno, (Change(start, start, "el"),), words)
            words = "An `if` runs its lines at most once. Is once always enough here?"
            yield Edit("condition", choice.lineno, (Change(start, start + 2, "while"),), words)


def deletions(code: Source) -> Iterator[Edit]:
    for block in _blocks(code):
        for node in block:
            is_idle = isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and not code.matters(node.value))
            if not is_idle and not isinstance(node, ast.FunctionDef | ast.Return):
                yield swap(code, node, "pass", "extra-step", "It does something that the statement does not ask for.")


def moves(code: Source) -> Iterator[Edit]:
    for block in _blocks(code):
        holder = code.parents[block[0]]
        for place, node in enumerate(block):
            if isinstance(holder, (*_LOOPS, ast.If)) and not code.of(holder).startswith("elif"):
                yield from _out_of(code, holder, block, place)
            if place and isinstance(above := block[place - 1], (*_LOOPS, ast.If)):
                words = f"Look at how far it is indented: it stands outside {code.quoted(above)}."
                for last in dict.fromkeys([node, *block[place + 1 : -1]]):
                    run = block[place : block.index(last) + 1]
                    yield _moved(code, run, code.end(above), above.col_offset + 4, "indentation", words)
            for later in block[place + 1 :]:
                if isinstance(later, _LOOPS) and set(names_set_in(node)) & _changed_in(later):
                    words = f"It runs once, before {code.quoted(later)}, and so each turn starts where the last ended."
                    edit = _moved(code, [node], _above(code, later.body[0]), later.col_offset + 4, "indentation", words)
                    yield replace(edit, habit=f"into {later.lineno}") if _is_copy(node) else edit
            for other in block[max(place - 3, 0) : place + 4]:
                if other is not node and not isinstance(other, ast.Return) and not isinstance(node, ast.Return):
                    to = code.end(other) if other.lineno > node.lineno else _above(code, other)
                    words = f"Look at the order of the steps: this one, and {code.quoted(other)}."
                    yield _moved(code, [node], to, node.col_offset, "order-of-steps", words)


def _changed_in(loop: ast.stmt) -> set[str]:
    stores = [x.value for x in ast.walk(loop) if isinstance(x, ast.Subscript) and isinstance(x.ctx, ast.Store)]
    return {*names_set_in(loop), *map(ast.unparse, stores)}


def _is_copy(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and called(node.value) in ("list", "copy", "array")


def _out_of(code: Source, holder: ast.stmt, block: list[ast.stmt], place: int) -> Iterator[Edit]:
    node = block[place]
    when = "at every turn of" if isinstance(holder, _LOOPS) else "only under"
    kind, words = "indentation", f"Look at how far it is indented: it runs {when} {code.quoted(holder)}."
    if isinstance(node, ast.Return) and any(isinstance(outer, _LOOPS) for outer in code.around(node)):
        kind, words = (
            "return-in-loop",
            "This `return` is inside a loop, so it ends the function before the loop is done.",
        )
    yield _moved(code, block[place:], code.end(holder), holder.col_offset, kind, words)
    if not isinstance(node, ast.Return):
        yield _moved(code, [node], _above(code, holder), holder.col_offset, kind, words)


def _above(code: Source, node: ast.stmt) -> int:
    """The end of the line before it."""
    return code.start(node) - node.col_offset - 1


def _moved(code: Source, run: list[ast.stmt], to: int, margin: int, kind: str, words: str) -> Edit:
    text = indent("\n".join(map(ast.unparse, run)), " " * margin)
    changes = Change(code.start(run[0]), code.end(run[-1]), "pass"), Change(to, to, f"\n{text}")
    return Edit(kind, run[0].lineno, changes, words)


def _blocks(code: Source) -> Iterator[list[ast.stmt]]:
    """The runs of statements inside functions."""
    for node in code.all(ast.stmt):
        if isinstance(node, ast.FunctionDef) or code.functions_around(node):
            for block in (getattr(node, "body", []), getattr(node, "orelse", [])):
                if block and not code.of(block[0]).startswith("elif"):
                    yield block
