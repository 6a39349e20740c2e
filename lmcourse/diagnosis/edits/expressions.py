"""Edits that change one thing in an expression: an operator, a number, a name, an order or a pair of brackets."""

import ast
from collections.abc import Iterator
from itertools import combinations

from lmcourse.diagnosis.edits.edit import Edit, swap, wrap
from lmcourse.diagnosis.source import Change, Source, called

SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//"}
SIGNS |= {ast.Mod: "%", ast.Pow: "**", ast.MatMult: "@", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}
_OTHER_SIGNS = {"+": "- * /", "-": "+ / *", "*": "/ @ + - **", "/": "// * - %", "//": "/ % *", "%": "// /"}
_OTHER_SIGNS |= {"**": "*", "@": "*", "&": "|", "|": "&", "^": "**"}
_ABOUT_SIGNS = {
    frozenset("+-"): ("sign", "A sign is wrong in {}."),
    frozenset("*@"): ("product", "Look at the product {}: `*` goes entry by entry, and `@` also adds up."),
    frozenset(["/", "//"]): ("division", "Look at the division {}: `/` gives a float, and `//` a whole number."),
    frozenset(["^", "**"]): ("caret", "Look at the `^` in {}."),
    frozenset("*/"): ("operator", "Multiplying and dividing are mixed up in {}."),
}
_TESTS: dict[type, str] = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_TESTS |= {ast.In: "in", ast.NotIn: "not in", ast.Is: "is", ast.IsNot: "is not"}
_OTHER_TESTS = {"<": "<= > >=", "<=": "< >= >", ">": ">= < <=", ">=": "> <= <", "==": "!= >= <=", "!=": "== < >"}
_OTHER_TESTS |= {"in": "not_in", "not in": "in", "is": "== is_not", "is not": "!= is"}


def operators(code: Source) -> Iterator[Edit]:
    for node in filter(code.matters, code.all(ast.BinOp)):
        old, left, right = SIGNS.get(type(node.op), ""), code.of(node.left), code.of(node.right)
        for new in _OTHER_SIGNS.get(old, "").split():
            kind, words = _ABOUT_SIGNS.get(frozenset([old, new]), ("operator", f"Look at the `{old}` in {{}}."))
            words = words.replace("{}", code.quoted(node))
            habit = f"{old} to {new}" + right * (old in "+-")  # Two signs that are turned can make up for each other.
            yield swap(code, node, f"({left}) {new} ({right})", kind, words, habit)
        if old in ("-", "/", "@", "**", "//", "%", "+"):  # Joining lists has an order too.
            words = f"Look at which comes first in {code.quoted(node)}."
            yield swap(code, node, f"({right}) {old} ({left})", "order", words, f"turn {old}")
    for test in filter(code.matters, code.all(ast.BoolOp)):
        joined = (" or " if isinstance(test.op, ast.And) else " and ").join(f"({code.of(x)})" for x in test.values)
        yield swap(code, test, joined, "condition", f"In {code.quoted(test)}, must both hold, or is one enough?")
        if isinstance(test.op, ast.Or) and isinstance(last := test.values[-1], ast.BoolOp):
            either = " or ".join(map(code.of, [*test.values[:-1], last.values[0]]))
            words = f"In {code.quoted(test)}, Python works out `and` before `or`."
            yield swap(code, test, " and ".join([f"({either})", *map(code.of, last.values[1:])]), "brackets", words)


def comparisons(code: Source) -> Iterator[Edit]:
    for node in filter(code.matters, code.all(ast.Compare)):
        sides, tests = [f"({code.of(x)})" for x in (node.left, *node.comparators)], [_TESTS[type(x)] for x in node.ops]
        for place, old in enumerate(tests):
            for new in _OTHER_TESTS[old].split():
                changed = [*tests[:place], new.replace("_", " "), *tests[place + 1 :], ""]
                text = " ".join(f"{side} {test}" for side, test in zip(sides, changed, strict=True))
                if old[0] == new[0] and old[0] in "<>":
                    kind, words = "boundary", f"What should {code.quoted(node)} do when its two sides are equal?"
                else:
                    kind, words = "comparison", f"The comparison {code.quoted(node)} picks out the wrong cases."
                yield swap(code, node, text, kind, words, f"{old} to {new}")
    for test in (choice.test for choice in code.all(ast.AST) if isinstance(choice, ast.If | ast.IfExp)):
        yield wrap(code, test, "not $", "condition", f"The test {code.quoted(test)} is the wrong way round.")


def ranges(code: Source) -> Iterator[Edit]:
    for call in (call for call in code.all(ast.Call) if called(call) in ("range", "arange")):
        words = f"Look at the first and the last number that {code.quoted(call)} gives."
        if len(call.args) == 1:
            yield Edit("off-by-one", call.lineno, (code.put(call.args[0], f"1, {code.of(call.args[0])}"),), words)
        for bound in call.args[:2]:
            if (value := number_in(code, bound)) is not None:
                for other in (value - 1, value + 1):
                    yield swap(code, bound, repr(other), "off-by-one", words)


def numbers(code: Source) -> Iterator[Edit]:
    found = [(node, value) for node in code.values() if (value := number_in(code, node)) is not None]
    for node, value in found:
        parent = code.parents[node]
        if isinstance(parent, ast.keyword) and parent.arg == "axis":
            continue
        others = [value + 1, value - 1, 0, 1, -value] if value == int(value) else [-value]
        others += [value * 10, value / 10] if value != int(value) or abs(value) >= 100 else []
        others += [round(1 - value, 12)] if 0 < value < 1 else []
        whole = parent.value if isinstance(parent, ast.keyword) else parent
        where = f" in {code.quoted(whole)}" if isinstance(whole, ast.expr) and whole is not node else ""
        for other in dict.fromkeys(others):
            if other != value:
                habit = "1 minus" if other == round(1 - value, 12) else f"{value} to {other}"
                yield swap(code, node, repr(other), "number", f"Look at the number {code.quoted(node)}{where}.", habit)
    for node in code.values():
        if isinstance(node, ast.Constant) and isinstance(node.value, bool):
            words = f"Look at the {code.quoted(node)}."
            yield swap(code, node, str(not node.value), "true-or-false", words, f"not {node.value}")


def number_in(code: Source, node: ast.expr) -> float | None:
    """Its value, if it is a number as typed, with its sign."""
    match node:
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value) | float(value))):
            return -value if abs(value) < 1e300 else None
        case ast.Constant(int(value) | float(value)) if not isinstance(value, bool) and abs(value) < 1e300:
            return None if isinstance(code.parents[node], ast.UnaryOp) else value
    return None


def variables(code: Source) -> Iterator[Edit]:
    for node in code.values():
        if isinstance(node, ast.Name) and node.id in (names := code.names_at(node)):
            words = f"Is `{node.id}` the variable that you mean{_within(code, node)}?"
            for other in names:
                if other != node.id and f"{other}.append({node.id})" not in code.text:  # NumPy hangs on such a list.
                    yield swap(code, node, other, "wrong-variable", words, f"{node.id} to {other} in {node.lineno}")
    fields = [x for x in code.all(ast.Attribute) if code.of(x.value) == "self" and code.matters(x)]
    for field in fields:
        for other in dict.fromkeys(each.attr for each in fields if each.attr != field.attr):
            words = f"Is {code.quoted(field)} the one that you mean{_within(code, field)}?"
            yield swap(code, field, f"self.{other}", "wrong-variable", words)


def _within(code: Source, node: ast.expr) -> str:
    outer = next((x for x in code.around(node) if isinstance(x, ast.expr | ast.stmt)), None)
    return f" in {code.quoted(outer)}" if isinstance(outer, ast.expr) and not isinstance(outer, ast.Attribute) else ""


def orders(code: Source) -> Iterator[Edit]:
    """Two things change places: in a call, a tuple or an index, or wherever two names stand."""
    for node in filter(code.matters, code.all(ast.expr)):
        items = node.args if isinstance(node, ast.Call) else getattr(node, "elts", [])
        items = [node.body, node.orelse] if isinstance(node, ast.IfExp) else items
        for one, other in combinations(items if len(items) <= 6 else (), 2):
            if code.of(one) != code.of(other):
                changes = code.put(one, code.of(other)), code.put(other, code.of(one))
                words = f"Two things have changed places in {code.quoted(node)}."
                yield Edit(
                    "order", node.lineno, changes, words, f"{called(node)} {items.index(one)} {items.index(other)}"
                )
    for line in dict.fromkeys(node.lineno for node in code.values()):
        used = [x for x in code.values() if x.lineno == line and isinstance(x, ast.Name) and x.id in code.names_at(x)]
        for first, second in combinations(dict.fromkeys(name.id for name in used), 2):
            crossed = {first: second, second: first}
            both = tuple(code.put(name, crossed[name.id]) for name in used if name.id in crossed)
            words = f"Look at where `{first}` stands, and where `{second}` does."
            yield Edit("order", line, both, words, f"cross {sorted(crossed)}")


def brackets(code: Source) -> Iterator[Edit]:
    """Another way to group what is there."""
    joins = (ast.BinOp, ast.Compare)
    for node in code.values():
        if not isinstance(node, joins) or isinstance(code.parents[node], joins):
            continue
        words = f"Look at the brackets in {code.quoted(node)}, and so at what Python works out first."
        if isinstance(node, ast.BinOp) and isinstance(inner := node.left, ast.BinOp):
            first, second = SIGNS.get(type(inner.op)), SIGNS.get(type(node.op))
            text = f"({code.of(inner.left)}) {first} (({code.of(inner.right)}) {second} ({code.of(node.right)}))"
            yield swap(code, node, text, "brackets", words)
            if {first, second} == {"*", "/"}:
                changes = (
                    code.put(inner.right, f"({code.of(node.right)})"),
                    code.put(node.right, f"({code.of(inner.right)})"),
                )
                yield Edit("order", node.lineno, changes, f"A fraction is upside down in {code.quoted(node)}.")
        terms = _terms(node)
        for one, other in combinations(terms, 2):
            opening, closing = code.start(one), code.end(other)
            yield Edit("brackets", node.lineno, (Change(opening, opening, "("), Change(closing, closing, ")")), words)
    for node in code.values():
        start, end = code.start(node), code.end(node)
        outer = code.parents[node]
        if isinstance(outer, ast.BinOp | ast.UnaryOp) and code.between(start - 1, end + 1) == f"({code.of(node)})":
            words = f"Look at the brackets in {code.quoted(outer)}, and so at what Python works out first."
            yield Edit("brackets", node.lineno, (Change(start - 1, start, ""), Change(end, end + 1, "")), words)
    yield from _across_a_call(code)


def _terms(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp | ast.Compare):
        return [term for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr) for term in _terms(part)]
    return [node]


def _across_a_call(code: Source) -> Iterator[Edit]:
    """`f(a) + b` for `f(a + b)` and the other way round, and `f(g(a))` for `g(f(a))`."""
    for call in filter(code.matters, code.all(ast.Call)):
        if not (inner := subject_of(call)):
            continue
        before = code.between(code.start(call), code.start(inner))
        after = code.between(code.end(inner), code.end(call))
        words = f"Look at what belongs inside `{called(call)}`, and what outside, in {{}}."
        if isinstance(outer := code.parents[call], ast.BinOp):
            moved = code.between(code.start(outer), code.start(call))
            moved += "np.array" * (code.kinds is not None and code.may_be(inner, "list")) + f"({code.of(inner)})"
            moved += code.between(code.end(call), code.end(outer))
            yield swap(code, outer, f"{before}({moved}){after}", "brackets", words.replace("{}", code.quoted(outer)))
        parts = [inner.left, inner.right] if isinstance(inner, ast.BinOp) else [subject_of(inner)]
        for part in filter(None, parts):
            moved = code.between(code.start(inner), code.start(part)) + f"{before}({code.of(part)}){after}"
            moved += code.between(code.end(part), code.end(inner))
            yield swap(code, call, moved, "brackets", words.replace("{}", code.quoted(call)))


def subject_of(node: ast.expr) -> ast.expr | None:
    """The `x` of `np.exp(x)`, `abs(x)`, `x.sum(axis=0)` or `-x`."""
    match node:
        case ast.Call(ast.Attribute(ast.Name("np" | "math")) | ast.Name(), [first, *_]):
            return None if isinstance(first, ast.Starred | ast.GeneratorExp) else first
        case ast.Call(ast.Attribute(owner)) | ast.UnaryOp(operand=owner):
            return owner
    return None


def removals(code: Source) -> Iterator[Edit]:
    """A step that should not be there."""
    for node in code.values():
        parts = [subject_of(node)] if number_in(code, node) is None else []
        match node:
            case ast.BinOp(left, _, right):
                parts = [left, right]
            case ast.BoolOp(values=values):
                parts = [*values]
            case ast.IfExp(_, body, orelse):
                parts = [body, orelse]
            case ast.Subscript(value) | ast.Attribute(value, "T" | "value") | ast.List([value]):
                parts = [value]
            case ast.Call(args=[first, second]) if called(node) in ("max", "min", "maximum", "minimum"):
                parts = [first, second]
        for part in filter(None, parts):
            rest = code.of(node).replace(code.of(part), "", 1)
            kind, words = "extra-step", f"{code.quoted(node)} does something that it should not."
            if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
                kind, words = "sign", f"A sign is wrong in {code.quoted(node)}."
            elif isinstance(node, ast.BinOp) and number_in(code, node.right) == 1 and rest[1:2] in "+-":
                kind, words = "off-by-one", f"{code.quoted(node)} is out by one."
            elif rest == ".T":
                kind, words = "transposed", f"Look at which way round the axes are in {code.quoted(node)}."
            yield swap(code, node, code.of(part), kind, words, f"without {rest}")


def slices(code: Source) -> Iterator[Edit]:
    for node in code.all(ast.Slice):
        low, high, step = (code.of(part) if part else "" for part in (node.lower, node.upper, node.step))
        others = [(high, low, step), ("", high, step), (low, "", step), (low, high, ""), (low or "1", high, step)]
        others += [(low, high or "-1", step), (low, f"({low or 0}) + ({high})", step), (low, high, step or "2")]
        whole = next(outer for outer in code.around(node) if isinstance(outer, ast.Subscript))
        for other in dict.fromkeys(others):
            if other != (low, high, step) and not other[1].endswith("()"):
                words = f"Look at which entries the slice {code.quoted(whole)} takes."
                yield swap(code, node, ":".join(other), "slice", words, f"{code.of(node)} to {other}")
