"""Edits about what a loop carries from one turn to the next."""

import ast
from collections.abc import Iterator

from lmcourse.diagnosis.edits.edit import Edit, swap
from lmcourse.diagnosis.edits.expressions import SIGNS
from lmcourse.diagnosis.edits.names import set_above
from lmcourse.diagnosis.source import Change, Source, names_read_in, names_set_in, parameters_of


def _loops_around(code: Source, node: ast.AST) -> list[ast.For | ast.While]:
    return [outer for outer in code.around(node) if isinstance(outer, ast.For | ast.While)]


def forgetting(code: Source) -> Iterator[Edit]:
    """A variable that is set afresh at each turn, where it should have built something up."""
    for node in code.all(ast.Assign):
        name, value = code.of(node.targets[0]), code.of(node.value)
        words = f"Each turn of the loop throws away what `{name}` held, so only the last turn counts."
        for loop in _loops_around(code, node) if isinstance(node.targets[0], ast.Name) else ():
            steps = [("0", f"+= {value}"), ("1", f"*= {value}"), ("[]", f"+= [{value}]")]
            steps += [("False", f"|= {value}"), ("True", f"&= {value}")]
            for first, step in steps if name not in set_above(code, loop) else ():
                changes = code.put_above(loop, f"{name} = {first}"), code.put(node, f"{name} {step}")
                yield Edit("overwrites", node.lineno, changes, words)
            if isinstance(node.value, ast.Constant):
                yield Edit(
                    "overwrites", node.lineno, (code.put_above(loop, code.of(node)), code.put(node, "pass")), words
                )


def carrying_over(code: Source) -> Iterator[Edit]:
    """A variable that should have gone back to where it began."""
    for loop in code.all(ast.For):
        given = [name for function in code.functions_around(loop) for name in parameters_of(function)]
        for name in (name for name in names_set_in(loop) if name in given):
            words = f"`{name}` is changed inside this loop, so each turn starts where the last one ended."
            changes = code.put_above(loop, f"_first = {name}"), code.put_above(loop.body[0], f"{name} = _first")
            yield Edit("carries-over", loop.lineno, changes, words)
            after = Change(code.end(loop), code.end(loop), f"\n{' ' * loop.col_offset}{name} = _first")
            yield Edit("carries-over", loop.lineno, (*changes, after), words)


def standing_still(code: Source) -> Iterator[Edit]:
    """A variable that should have moved on at each turn."""
    for loop in (x for x in code.all(ast.stmt) if isinstance(x, ast.For | ast.While)):
        inside, end = names_set_in(loop), code.end(loop)
        for name in (name for name in code.names_at(loop) if name in names_read_in(loop) and name not in inside):
            words = f"`{name}` is never updated in this loop, so every turn sees the value that it had before it."
            for new in (*inside, f"{name} + 1"):
                step = Change(end, end, f"\n{' ' * loop.body[0].col_offset}{name} = {new}")
                yield Edit("not-updated", loop.lineno, (step,), words)


def drifting(code: Source) -> Iterator[Edit]:
    """A value that should have been worked out once, before the loop began to change what it depends on."""
    for call in code.all(ast.Call):
        for loop in (loop for loop in _loops_around(code, call) if call.lineno > loop.lineno and code.matters(call)):
            words = f"{code.quoted(call)} is worked out afresh at each turn, from values that the loop is changing."
            if "rng" not in code.of(call) and names_read_in(call).isdisjoint(names_set_in(loop)):
                changes = code.put_above(loop, f"_once = {code.of(call)}"), code.put(call, "_once")
                yield Edit("changed-in-loop", call.lineno, changes, words)


def repeating(code: Source) -> Iterator[Edit]:
    """A term that should be counted once, and an index that should be counted each time that it comes."""
    for node in code.all(ast.AugAssign):
        target, value = node.target, node.value
        if isinstance(target, ast.Subscript) and isinstance(node.op, ast.Add) and ":" not in code.of(target):
            words = f"If an index comes twice in {code.quoted(target)}, `+=` still adds to that place only once."
            text = f"np.add.at({code.of(target.value)}, {code.of(target.slice)}, {code.of(value)})"
            yield swap(code, node, text, "repeats", words, "add at")
        if isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add | ast.Sub):
            for loop in _loops_around(code, node):
                once = f"\n{' ' * loop.col_offset}{code.of(target)} {SIGNS[type(value.op)]}= {code.of(value.right)}"
                changes = code.put(value, code.of(value.left)), Change(code.end(loop), code.end(loop), once)
                words = f"{code.quoted(value.right)} is counted again at every turn of the loop."
                yield Edit("indentation", node.lineno, changes, words)
