"""Repairs to the pages that Jupyter Book makes."""

from docutils import nodes


def _describe_plots(app, doctree, page):
    """A plot's caption follows it, so the image need not be read out as well, least of all by its file name."""
    for image in doctree.findall(nodes.image):
        if "jupyter_execute" in image["uri"]:
            image["alt"] = "A plot, described in the caption below."


def _drop_thebe(app, page, template, context, doctree):
    """The Thebe scripts are unused, and one throws."""
    scripts = context.get("script_files", [])
    scripts[:] = [
        script for script in scripts if "thebe" not in f"{script.filename}{script.attributes.get('body')}".lower()
    ]


def _no_icon(app, page, template, context, doctree):
    """Or a browser asks the host for /favicon.ico, which is outside the book."""
    context["metatags"] = context.get("metatags", "") + '<link rel="icon" href="data:,">'


def setup(app):
    app.connect("doctree-resolved", _describe_plots)
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.connect("html-page-context", _no_icon)
    return {"parallel_read_safe": True}
