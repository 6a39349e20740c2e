"""Edits to ways of using an array that look right, and hold only for some shapes."""

import ast
from collections.abc import Iterator

from lmcourse.diagnosis.edits.edit import Edit, swap
from lmcourse.diagnosis.source import Change, Source, called


def leading_axes(code: Source) -> Iterator[Edit]:
    for node in code.values():
        if isinstance(node, ast.Attribute) and node.attr == "T":
            words = f"{code.quoted(node)} reverses all the axes, and not only the last two."
            yield swap(code, node, f"np.swapaxes({code.of(node.value)}, -1, -2)", "transposed", words, ".T")
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "transpose":
            words = f"In NumPy, {code.quoted(node)} gives the order of all the axes. It does not exchange two."
            yield swap(code, node.func, f"({code.of(node.func.value)}).swapaxes", "transposed", words, "transpose")
    for index in code.all(ast.Subscript):
        if not isinstance(index.slice, ast.Tuple) and code.may_be(index.value, "matrix"):
            words = f"Look at which axis {code.quoted(index)} picks along."
            for before in (":", "..."):
                change = code.put(index.slice, f"{before}, {code.of(index.slice)}")
                yield Edit("axis", index.lineno, (change,), words, f"index after {before}")
        if isinstance(index.slice, ast.Tuple) and code.of(first := index.slice.elts[0]) == ":":
            words = f"The `:` in {code.quoted(index)} stands for one axis, and there may be more in front, or none."
            yield Edit("leading-axes", index.lineno, (code.put(first, "..."),), words, "...")
            words = f"{code.quoted(index)} takes those entries from every row, and not one from each."
            rows = code.put(first, f"np.arange(len({code.of(index.value)}))")
            yield Edit("indexing", index.lineno, (rows,), words, "rows")


def orders(code: Source) -> Iterator[Edit]:
    for index in code.all(ast.Subscript):
        if isinstance(index.slice, ast.Name) and isinstance(index.ctx, ast.Load) and code.may_be(index.slice, "vector"):
            words = f"{code.quoted(index)} applies that order again. It does not undo it."
            yield swap(code, index.slice, f"np.argsort({code.of(index.slice)})", "order", words)


def counts(code: Source) -> Iterator[Edit]:
    for call in code.all(ast.Call):
        if called(call) == "len" and call.args:
            words = f"{code.quoted(call)} counts the entries, whatever they hold."
            for pattern in ("np.count_nonzero({})", "sum(({}).values())"):
                yield swap(code, call, pattern.format(code.of(call.args[0])), "wrong-size", words)
        if called(call) == "bincount" and len(call.args) + len(call.keywords) == 1:
            words = f"{code.quoted(call)} stops at the largest value that it meets."
            for size in (size for name in code.names_at(call) for size in (name, f"len({name})")):
                end = code.end(call) - 1
                yield Edit("option", call.lineno, (Change(end, end, f", minlength={size}"),), words)
