"""Messages and figures as HTML."""

import re
from html import escape


def with_code(message: str) -> str:
    """Escaped text in which `backticks` set code."""
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(message))


def folded(summary: str, markdown: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{markdown.strip()}\n\n</details>"


def linked_to_pages(html: str) -> str:
    """A figure links to a lesson by the name of its notebook. In the book each lesson is a page."""
    return re.sub(r'(<a href="\.\./[\w-]+/[\w-]+)\.ipynb"', r'\1.html"', html)
