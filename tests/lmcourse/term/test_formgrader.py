"""Formgrader in a browser, in a class folder with an awkward name."""

import pytest
from playwright.sync_api import expect

from classroom import every_mark, free_port, logged, running
from coins import COINS, HEADS, Term
from notebook_use import private_jupyter

pytestmark = pytest.mark.slow
BUTTONS = [
    *(f"assignment/{COINS}/{x}" for x in ("assign", "release", "unrelease", "collect")),
    *(f"assignment/{COINS}/{who}{x}_feedback" for who in ("", "ada/") for x in ("generate", "release")),
    f"submission/{COINS}/ada/autograde",
]


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "gradebook.db"}


def test_no_button_does_harm_and_a_doubt_is_settled_with_a_score(tmp_path, browser):
    term = Term(tmp_path, "autumn %20 term?")
    term.do("release", 2, "--notebook", "heads")
    term.hand_in("ada", double="import no_such\ndef double(x): return no_such.f(x)")
    term.grade()
    before = files_of(term.folder), every_mark(term.folder)
    command = ["lmcourse", "class", "mark", "--no-browser", "--port", free_port(), "--class", term.folder]
    with running(command, tmp_path / "log", env=private_jupyter(tmp_path)) as server:
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        page.goto(logged(r"http://127\.0\.0\.1:\d+/\S*token=\w+", tmp_path / "log", server)[0])
        page.get_by_role("link", name="Manage Assignments").click()
        page.locator("td.assign a").click()
        expect(page.get_by_text("For this class, use `lmcourse class release`")).to_be_visible()
        for button in BUTTONS:
            reply = page.evaluate("path => $.post(`/formgrader/api/${path}`)", button)
            assert "Nothing was done" in reply
        assert (files_of(term.folder), every_mark(term.folder)) == before
        address = page.url.partition("/formgrader")[0]
        assert {page.request.get(f"{address}/{app}").status for app in ("lab", "tree")} == {404}

        page.goto(f"{address}/formgrader/gradebook/{COINS}/{HEADS}")
        page.locator("tr:has(td.needs-manual-grade .glyphicon)").get_by_role("link", name="Submission #").click()
        expect(page.get_by_text("To review: it imports no_such")).to_be_visible()
        page.wait_for_load_state("networkidle")
        page.locator("#double-check").click()
        with page.expect_response(lambda response: response.request.method == "PUT" and response.ok):
            page.keyboard.type("2.5")
            page.keyboard.press("Tab")
    assert term.marks() == {"ada": ("graded", "6.5")}


def test_two_markers_see_what_was_written_and_undo_nothing_of_each_others(term, tmp_path, browser):
    term.do("release", 2, "--notebook", "heads")
    for student in ("ada", "bob"):
        term.hand_in(student, why="**As** $x^2$ <script>document.title='ran'</script> ![a](https://example.org/a.png)")
    term.grade()
    term.roster("username,name", "ada,First Student")
    command = ["lmcourse", "class", "mark", "--no-browser", "--port", free_port(), "--class", term.folder]
    with running(command, tmp_path / "log", env=private_jupyter(tmp_path)) as server:
        start = logged(r"http://127\.0\.0\.1:\d+/\S*token=\w+", tmp_path / "log", server)[0]
        address, asked, errors = start.partition("/formgrader")[0], [], []
        expect.set_options(timeout=120_000)
        one, other = browser.new_page(), browser.new_page()
        for page in (one, other):
            page.set_default_timeout(120_000)
            page.on("request", lambda request: asked.append(request.url))
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(start)
            page.goto(f"{address}/formgrader/manage_students")
            expect(page.locator("td.name")).to_have_text(["bob, no name given", "First Student, ada"])
            page.goto(f"{address}/formgrader/gradebook/{COINS}/{HEADS}")
            page.get_by_role("link", name="Submission #1").click()
            page.wait_for_function("() => window.formgrader?.grades?.loaded && formgrader.comments.loaded")
        answer = one.locator(".panel-body .panel-body .written")
        expect(answer.locator("math msup")).to_be_visible()
        expect(answer).to_contain_text("<script>document.title='ran'</script>")

        with one.expect_response(lambda response: response.request.method == "PUT" and response.ok):
            one.locator("#why").fill("2")
            one.locator("#why").blur()
        one.locator("#why-comment").fill("*Half* is $\\frac12$.")
        one.locator("#why-comment").blur()
        expect(one.locator("#why-comment + .written mfrac")).to_be_visible()

        other.locator("#why").focus()  # Still empty here. The key goes on to the same box of the next student.
        other.keyboard.press("Control+.")
        expect(other.get_by_text("Submission 2 / 2")).to_be_visible()
        expect(other.locator("#why")).to_be_focused()
        other.wait_for_function("() => formgrader.grades.loaded")
        other.keyboard.type("1")
        other.keyboard.press("Control+,")
        expect(other.locator("#why")).to_have_value("2")
        term.do("report")
        assert sorted(term.marks().values()) == [("graded", "8"), ("graded", "9")]

        one.context.set_offline(True)
        one.locator("#why").fill("0")
        one.keyboard.press("Control+.")
        expect(one.get_by_role("alert")).to_contain_text("That was not saved")
    assert not errors and not [url for url in asked if not url.startswith(f"{address}/")]
