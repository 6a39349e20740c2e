"""What the tests of Jupyter share: its server, and a learner's hands on a notebook."""

import os
import re
from contextlib import contextmanager

from playwright.sync_api import expect

from browsing import PATIENCE, type_code
from classroom import free_port, logged, running


def private_jupyter(folder):
    """An environment that keeps a server's settings, layouts and signatures out of the user's home."""
    return os.environ | {f"JUPYTER{name}_DIR": str(folder / name) for name in ("_CONFIG", "_DATA", "_RUNTIME")}


@contextmanager
def jupyter(arguments, folder, **options):
    """Yields the address that `python -m ARGUMENTS` prints."""
    command = [*arguments, "--no-browser", "--port", free_port()]
    with running(command, folder / "log", cwd=folder, env=private_jupyter(folder), **options) as server:
        yield logged(r"http://127\.0\.0\.1:\d+/\S*token=\w+", folder / "log", server)[0]


@contextmanager
def tab(browser, address, height=4000):
    """It is tall, since JupyterLab draws only the cells that are in view."""
    with browser.new_context(reduced_motion="reduce", viewport={"width": 1300, "height": height}) as context:
        context.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        page = context.new_page()
        page.goto(address)
        yield page


def at(address, notebook):
    return f"{address.split('/lab')[0]}/lab/tree/{notebook}.ipynb?reset&{address.split('?')[1]}"


def idle(page):
    expect(page.get_by_text(re.compile(r"\| Idle"))).to_be_visible()


def run_from_menu(page, item):
    """Seconds later JupyterLab scrolls to the active cell and focuses it, and a click or key at that moment is lost."""
    idle(page)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text(item, exact=True).click()
    expect(page.locator(".jp-Cell.jp-mod-active")).to_be_focused()


def cell_with(page, text):
    return page.locator(".jp-Cell:visible").filter(has=page.locator(".jp-InputArea", has_text=text)).first


def run_cell(cell, source=None):
    cell.locator(".cm-content").first.click()
    if source:
        type_code(cell.page, source)
    cell.page.keyboard.press("Control+Enter")


def save_notebook(page):
    with page.expect_response(lambda reply: reply.request.method == "PUT" and "/contents/" in reply.url and reply.ok):
        page.keyboard.press("ControlOrMeta+s")
