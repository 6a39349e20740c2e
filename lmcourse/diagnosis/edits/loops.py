"""Edits about what a loop carries from one turn to the next."""

import ast
from collections.abc import Iterator

from lmcourse.diagnosis.edits.edit import Edit, swap
from lmcourse.diagnosis.edits.expressions import SIGNS
from lmcourse.diagnosis.edits.names import set_above
from lmcourse.diagnosis.source import Change, Source, names_set_in, parameters_of


def _loops_around(code: Source, node: ast.AST) -> list[ast.For | ast.While]:
    return [outer for outer in code.around(node) if isinstance(outer, ast.For | ast.While)]


def _before(code: Source, node: ast.stmt, line: str) -> Change:
    return Change(code.start(node), code.start(node), f"{line}\n{' ' * node.col_offset}")


def forgetting(code: Source) -> Iterator[Edit]:
    """A variable that is set afresh at each turn, where it should have built something up."""
    for node in code.all(ast.Assign):
        name, value = code.of(node.targets[0]), code.of(node.value)
        words = f"Each turn of the loop throws away what `{name}` held, so only the last turn counts."
        for loop in _loops_around(code, node) if isinstance(node.targets[0], ast.Name) else ():
            steps = [("0", f"+= {value}"), ("1", f"*= {value}"), ("[]", f"+= [{value}]")]
            steps += [("False", f"|= {value}"), ("True", f"&= {value}")]
            for first, step in steps if name not in set_above(code, loop) else ():
                changes = _before(code, loop, f"{name} = {first}"), code.put(node, f"{name} {step}")
                yield Edit("overwrites", node.lineno, changes, words)
            if isinstance(node.value, ast.Constant):
                yield Edit(
                    "overwrites", node.lineno, (_before(code, loop, code.of(node)), code.put(node, "pass")), words
                )


def carrying_over(code: Source) -> Iterator[Edit]:
    """A variable that should have gone back to where it began."""
    for loop in code.all(ast.For):
        given = [name for function in code.functions_around(loop) for name in parameters_of(function)]
        for name in (name for name in names_set_in(loop) if name in given):
            words = f"`{name}` is changed inside this loop, so each turn starts where the last one ended."
            changes = _before(code, loop, f"_first = {name}"), _before(code, loop.body[0], f"{name} = _first")
            yield Edit("carries-over", loop.lineno, changes, words)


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
