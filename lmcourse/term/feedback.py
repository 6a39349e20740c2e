"""The page that goes back to a student. No hidden case is in it."""

from urllib.parse import quote

from docutils.nodes import make_id

from lmcourse.term.assignments import Item
from lmcourse.term.folder import ClassFolder
from lmcourse.term.rendering import render
from lmcourse.term.standings import Standing


def feedback_page(folder: ClassFolder, standing: Standing) -> str:
    assignment, outcomes = standing.assignment, {outcome.id: outcome for outcome in standing.result.outcomes}
    links = {item.id: _link(folder.book, assignment.chapter, item) for item in assignment.items}
    return render("feedback.html", standing=standing, assignment=assignment, outcomes=outcomes, links=links)


def _link(book: str, chapter: str, item: Item) -> str:
    """To the section in the class's book or, if it has none, in the notebook beside the page."""
    if book:
        return f"{book.rstrip('/')}/notebooks/{chapter}/{item.notebook}.html#{make_id(item.section)}"
    return f"{item.notebook}.ipynb#{quote(item.section.replace(' ', '-'))}"
