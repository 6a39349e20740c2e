"""A by-hand exercise that is written for any numbers: as the book has it, and as a release varies it."""

import ast
import re
from dataclasses import replace

from lmcourse.authoring.declaration import Exercise, Mistake, tidy
from lmcourse.authoring.drawing_numbers import spread
from lmcourse.exercises.record import BY_HAND
from lmcourse.exercises.statements import statements
from lmcourse.grading.slots import fill
from lmcourse.grading.variants import Numbers, Variation, storable


def variation_of(declared: Exercise, statement: str, solution: str) -> Variation:
    if declared.kind != BY_HAND:
        raise ValueError("only a by-hand exercise has `numbers`")
    book = spread({names: storable(value) for names, (value, _) in declared.numbers.items()})
    if both := {name for each in statements(solution) for name in each.binds} & book.keys():
        raise ValueError(f"`{min(both)}` is one of the numbers, so the solution may not set it")
    if any("<<" in hint for hint in declared.hints[: declared.general_hints]):
        raise ValueError("a general hint holds for any numbers, so it has no slot")
    return Variation(
        tidy(declared.other_statement) or statement,
        solution,
        {mistake.message: mistake.source(solution) for mistake in (*declared.mistakes, *declared.other_mistakes)},
        declared.decimals,
        book,
        {names: list(storable(choices)) for names, (_, choices) in declared.numbers.items()},
        declared.where,
        declared.general_hints,
    )


def as_in_the_book(declared: Exercise, variation: Variation) -> Exercise:
    book = variation.book
    sources = {mistake.message: variation.mistakes[mistake.message] for mistake in declared.mistakes}
    mistakes = [Mistake(fill(message, book), code=written_in(source, book)) for message, source in sources.items()]
    hints = [fill(hint, book) for hint in declared.hints]
    return replace(declared, hints=hints, why=fill(declared.why, book), mistakes=mistakes)


def written_in(code: str, numbers: Numbers) -> str:
    """The code with each number in place of its name, as a worked solution shows it."""

    class Writer(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return ast.parse(repr(numbers[node.id]), mode="eval").body if node.id in numbers else node

    written = ast.unparse(Writer().visit(ast.parse(code)))
    if re.search("//|%", written):  # There a minus sign cannot be moved.
        return written
    return written.replace(" + -", " - ").replace(" - -", " + ")
