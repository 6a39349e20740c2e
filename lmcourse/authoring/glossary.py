"""A Sphinx extension that gives each entry of the glossary an anchor, such as glossary.html#term-top-p."""

from typing import Any

from docutils import nodes

PAGE, ENTRY = "book/glossary", "lm-term"


def _anchor_entries(app: Any, doctree: nodes.document) -> None:
    """An entry is a paragraph with its term in bold."""
    if app.env.docname != PAGE:
        return
    for entry in doctree.findall(nodes.paragraph):
        if term := entry.next_node(nodes.strong):
            anchor = nodes.make_id(f"term-{term.astext()}")
            entry["ids"].append(anchor)
            entry["classes"].append(ENTRY)
            entry += nodes.raw(
                "", f'<a class="headerlink" href="#{anchor}" title="Link to this term">#</a>', format="html"
            )


def setup(app: Any) -> dict[str, bool]:
    app.connect("doctree-read", _anchor_entries)
    return {"parallel_read_safe": True}
