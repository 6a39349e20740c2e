"""A book for self-study, in which each exercise has its solution folded under its hints.

Solutions go into a page only as Sphinx reads it, so no notebook, kept run or download ever holds one.
"""

from collections.abc import Iterable

from lmcourse.authoring.offers import offer
from lmcourse.markup import folded
from lmcourse.showing_solutions import as_markdown, name_of
from lmcourse.solutions import Solution

WITH_SOLUTIONS = "LMCOURSE_WITH_SOLUTIONS"  # Set for the process that builds such a book.


def with_solution(prose: str, solutions: Iterable[Solution]) -> str:
    """If the cell offers one of these solutions, it gets that in place of the offer."""
    for each in solutions:
        if (line := offer(each.id, written=not each.code)) in prose:
            return f"{prose.replace(line, '')}\n\n{folded(name_of(each), as_markdown(each))}"
    return prose
