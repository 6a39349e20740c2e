"""What the tests of the built book share: building it, serving it under a sub-path, and working its controls."""

import json
import os
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import yaml
from filelock import FileLock
from playwright.sync_api import expect

from lmcourse.authoring.book import server_for
from lmcourse.web.runtime import runtime_folder

from support import CHAPTER, ROOT, copy_course, need, run

RUNTIME = runtime_folder(ROOT / "book" / "web")
CAN_BE_LIVE = shutil.which("npm") and (os.environ.get("CI") or RUNTIME.exists())  # Only CI downloads.
CONTENTS = yaml.safe_load((ROOT / "_toc.yml").read_bytes())
PAGES = [CONTENTS["root"], *(entry["file"] for part in CONTENTS["parts"] for entry in part["chapters"])]
PATIENCE = 90_000
LESSON = f"notebooks/{CHAPTER}/1-prediction"
PRINTABLE = "".join(map(chr, range(ord("!"), ord("~") + 1)))
# How many steps from its start a menu or a slider stands, and how many it has.
_PLACE = """x => x.options ? [x.selectedIndex, x.length - 1]
  : [x.valueAsNumber, x.max].map(value => Math.round((value - x.min) / x.step))"""


def need_runtime():
    need(CAN_BE_LIVE, "npm, and the runtime that `lmcourse book` fetches")


def build(course, *flags):
    done = run("book", "--course", course, *flags, *([] if CAN_BE_LIVE else ["--static"]))
    assert done.returncode == 0, done.stdout + done.stderr
    return course / "_build" / "html"


def short_book(folder, *pages):
    course = copy_course(folder, "_config.yml", "book", "notebooks")
    welcome = course / "book" / "welcome.md"
    welcome.write_text(welcome.read_text(encoding="utf-8").partition("\n## ")[0], encoding="utf-8")
    with (course / "_config.yml").open("a", encoding="utf-8") as config:
        config.write("    suppress_warnings: [myst.xref_missing]  # Links to the lessons that are left out.\n")
    chapters = [{"file": page} for page in pages]
    contents = {"format": "jb-book", "root": "book/welcome"} | ({"chapters": chapters} if pages else {})
    (course / "_toc.yml").write_text(json.dumps(contents), encoding="utf-8")
    return course


def built_once(tmp_path_factory, name, make_course):
    """A site that all the test files share, whichever of pytest's processes they are in."""
    mine = tmp_path_factory.getbasetemp()
    course = (mine.parent if os.environ.get("PYTEST_XDIST_WORKER") else mine) / name
    with FileLock(course.with_suffix(".lock")):
        if not course.exists():
            build(make_course(course))
            (course / "built").touch()
    assert (course / "built").exists(), "the book did not build: an earlier test has the cause"
    return course / "_build" / "html"


def whole_book(tmp_path_factory):
    parts = ("_config.yml", "_toc.yml", "book", "notebooks", "solutions")
    return built_once(tmp_path_factory, "whole-book", lambda folder: copy_course(folder, *parts))


@contextmanager
def served(site):
    with server_for(site.parent, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


def chromium_options():
    found = [shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome")]
    path = need(os.environ.get("LMCOURSE_CHROMIUM") or next(filter(None, found), None), "Chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    quiet.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")  # No request leaves this machine.
    return {"executable_path": path, "args": quiet}


@contextmanager
def visitor(browser, address, also=(), profile=None, **options):
    """A new browser profile. A console error, or a request for anything outside the site and `also`, fails the test.

    With a folder for the `profile`, it has a disk to keep a large download on.
    """
    options["reduced_motion"], trouble = "reduce", []  # Or clicks wait for scrolling.
    if profile:
        context = browser.browser_type.launch_persistent_context(profile, **chromium_options(), **options)
    else:
        context = browser.new_context(**options)
    context.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    context.on("weberror", lambda error: trouble.append(str(error.error)))

    def on_console(message):  # Stop works by taking a blob's address away, which the browser logs.
        if message.type == "error" and not message.location["url"].startswith(("blob:", *also)):
            trouble.append((message.text, message.location))

    context.on("console", on_console)
    context.on(
        "request", lambda sent: sent.url.startswith((address, *also, "blob:", "data:")) or trouble.append(sent.url)
    )
    try:
        yield context.new_page()
        assert trouble == [], trouble
    finally:
        context.close()


def open_live(page, address):
    page.goto(address)
    expect(page.locator("article[data-python]:not([data-python=loading])")).to_have_attribute("data-python", "ready")


def figure_called(page, name, module=""):
    return page.locator(f'.lm-live[data-figure*=\'{module}", "name": "{name}"\']').first


def settled(box):
    box.scroll_into_view_if_needed()
    expect(box).to_have_attribute("aria-busy", "false")
    assert "could not" not in box.get_by_role("status").inner_text(), box.get_by_role("status").inner_text()
    return box.locator("figure").inner_html()


def set_controls(box, **settings):
    """With the mouse and the keys. A button is pressed until it has been pressed as often as its setting says."""
    controls, keyboard = json.loads(box.get_attribute("data-figure"))["controls"], box.page.keyboard
    for name, value in settings.items():
        control, holder = controls[name], box.locator(f'[data-control="{name}"]')
        if control["kind"] == "Button":
            for _ in range(value - holder.evaluate("(x, n) => [x.presses ?? 0, x.presses = n][0]", value)):
                holder.click()
            continue
        field = holder.locator("input, select")
        if control["kind"] == "Text":
            if field.input_value() != value:
                field.click()
                type_code(box.page, value)
            continue
        now, last = field.evaluate(_PLACE)
        options = control.get("options")
        wanted = options.index(value) if options else round((value - control["low"]) / control["step"])
        if wanted != now:
            field.focus()
            start, key = min([(now, None), (0, "Home"), (last, "End")], key=lambda pair: abs(wanted - pair[0]))
            on, back = ("ArrowDown", "ArrowUp") if isinstance(value, str) else ("ArrowRight", "ArrowLeft")
            for press in ([key] if key else []) + [on] * (wanted - start) + [back] * (start - wanted):
                keyboard.press(press)
    return settled(box)


def type_code(page, source):
    """Key by key, over all that the focused editor holds. Each line is typed over the indent that the editor offers."""
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("Delete")
    for number, line in enumerate(source.split("\n")):
        if number:
            page.keyboard.press("Enter")
            page.keyboard.press("Shift+Home")
        page.keyboard.type(line)


def typed_into(box, source):
    box.locator(".cm-content").click()
    type_code(box.page, source)
    return box


def type_answer(page, exercise, source):
    return typed_into(page.locator(f"#answer-{exercise}"), source)


def cell_with(page, words):
    """The lesson's first cell whose code held these words when the book was built."""
    cells = json.loads(page.locator("#lm-page").text_content())["cells"]
    return page.locator(f"#cell-{next(x['id'] for x in cells if words in x.get('starter', ''))}")


def ran(cell):
    """What a cell shows, once Shift+Enter has been pressed in it."""
    cell.locator(".cm-content").press("Shift+Enter")
    cell.get_by_role("button", name="Run", exact=True).wait_for(timeout=3 * PATIENCE)
    return cell.locator(".lm-output").inner_text()


def paste_answer(page, exercise, source):
    """For tests that need many long answers. A key takes 25 ms, and all the solutions have 50,000 characters."""
    box = page.locator(f"#answer-{exercise}")
    box.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(source)
    return box


def code_in(box):
    return "\n".join(box.locator(".cm-line").all_text_contents())


def checked(box):
    """The verdict, once Check has been pressed."""
    box.get_by_role("button", name="Check").click()
    box.locator(".lm-verdict").or_(box.get_by_text("could not be checked")).wait_for()
    return box.locator(".lm-result").inner_text()


def serious_faults(page):
    page.add_script_tag(path=Path(RUNTIME, "node_modules", "axe-core", "axe.min.js"))
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [
        (each["id"], len(each["nodes"]), node["html"][:150], node["failureSummary"][-220:])
        for each in found
        for node in each["nodes"][:3]
        if each["impact"] in ("serious", "critical")
    ]
