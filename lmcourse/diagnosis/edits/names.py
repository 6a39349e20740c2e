"""Edits about what a name stands for: which value, which object, or another spelling."""

import ast
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from lmcourse.diagnosis.edits.additions import sizes_of
from lmcourse.diagnosis.edits.edit import Edit, swap
from lmcourse.diagnosis.edits.expressions import subject_of
from lmcourse.diagnosis.source import Change, Source, names_set_in, parameters_of

_EARLIER = "_earlier"


def strangers(code: Source, names: Collection[str]) -> Iterator[Edit]:
    """One of the function's own for a name from outside it. What is wrong with that has been said already."""
    for name in names:
        uses = [x for x in code.values() if isinstance(x, ast.Name) and x.id == name and code.functions_around(x)]
        own = code.names_at(uses[0]) if uses and name not in code.names_at(uses[0]) else []
        for other in (*own, *sizes_of(own)):
            yield Edit("notebook-variable", uses[0].lineno, tuple(code.put(use, other) for use in uses), "")


def spellings(code: Source, known: Collection[str]) -> Iterator[Edit]:
    """`known` are the attributes that the lesson's code and the cases use."""
    for old in dict.fromkeys(node.attr for node in code.all(ast.Attribute)):
        uses = [node for node in code.all(ast.Attribute) if node.attr == old]
        for new in get_close_matches(old, [name for name in known if name != old], 2, 0.5):
            changes = tuple(Change(code.end(use) - len(old.encode()), code.end(use), new) for use in uses)
            words = f"Look at the name `.{old}`: is that what it is called?"
            yield Edit("misspelt", uses[0].lineno, changes, words)
    if " ^ " in code.text:
        everywhere = Change(0, len(code.text.encode()), code.text.replace(" ^ ", " ** "))
        yield Edit("caret", code.text.split(" ^ ")[0].count("\n") + 1, (everywhere,), "`^` is not a power in Python.")


def discarded(code: Source) -> Iterator[Edit]:
    for node in code.all(ast.Expr):
        if code.functions_around(node) and code.matters(node.value) and not isinstance(node.value, ast.Constant):
            words = "It works out a value and does nothing with it: nothing is changed, kept or returned."
            owners = [subject_of(node.value), getattr(node.value, "left", None)]
            for start in ("return", *(f"{code.of(owner)} =" for owner in owners if owner)):
                yield swap(code, node, f"{start} {code.of(node)}", "discarded", words)
        elif isinstance(node.value, ast.Call) and code.of(node).startswith("print(") and node.value.args:
            words = "`print` only shows a value. It gives nothing back to the caller."
            yield swap(code, node, f"return {', '.join(map(code.of, node.value.args))}", "no-return", words)


def stale(code: Source) -> Iterator[Edit]:
    """The value that a name had before it was given another."""
    for node in code.all(ast.stmt):
        if not isinstance(node, ast.Assign | ast.AugAssign | ast.For) or not (functions := code.functions_around(node)):
            continue
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        whole = [x for target in targets for x in getattr(target, "elts", [target])]
        for name in (code.of(x) for x in whole if isinstance(x, ast.Name | ast.Attribute)):
            is_older = name in parameters_of(functions[0]) or "." in name or name in set_above(code, node)
            after = code.end(node.iter if isinstance(node, ast.For) else node)
            uses = [x for x in code.values() if is_older and code.of(x) == name and code.start(x) > after]
            keep = code.put_above(node, f"{_EARLIER} = {name}")
            for some in dict.fromkeys([*((use,) for use in uses), *(tuple(uses[at:]) for at in range(len(uses)))]):
                words = f"By then `{name}` no longer holds what you need there: {code.quoted(node)} has replaced it."
                yield Edit("overwritten", some[0].lineno, (keep, *(code.put(use, _EARLIER) for use in some)), words)


def set_above(code: Source, node: ast.stmt) -> set[str]:
    return {name for line in code.all(ast.Assign) if line.lineno < node.lineno for name in names_set_in(line)}


def defaults(code: Source) -> Iterator[Edit]:
    """A list or a dictionary that is made once, and then shared by every call or every object."""
    for function in code.all(ast.FunctionDef):
        for name, value in zip(parameters_of(function)[::-1], function.args.defaults[::-1], strict=False):
            if isinstance(value, ast.List | ast.Dict | ast.Set | ast.Call):
                change = code.put_above(function.body[0], f"{name} = {name}.copy()")
                words = f"The default {code.quoted(value)} is made once, so each call finds what the last left in it."
                yield Edit("shared", function.lineno, (change,), words)
    for product in code.all(ast.BinOp):
        if isinstance(product.op, ast.Mult) and isinstance(product.left, ast.List) and len(product.left.elts) == 1:
            text = f"[{code.of(product.left.elts[0])} for _ in range({code.of(product.right)})]"
            yield swap(code, product, text, "shared", f"{code.quoted(product)} holds one object many times over.")
    for line in code.all(ast.Assign):
        if isinstance(holder := code.parents[line], ast.ClassDef) and isinstance(
            line.value, ast.List | ast.Dict | ast.Call
        ):
            for first in (x.body[0] for x in holder.body if isinstance(x, ast.FunctionDef) and x.name == "__init__"):
                change = code.put_above(first, f"self.{code.of(line)}")
                yield Edit("shared", line.lineno, (change,), "It belongs to the class, so all its objects share one.")
