"""What looking for the cause adds to a failing check: in a real kernel, and in the built book in Chromium.

Run `lmcourse book` first.
"""

import json
import os
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

from jupyter_client.manager import run_kernel
from playwright.sync_api import Page, sync_playwright

from lmcourse.authoring.book import server_for
from lmcourse.exercises.record import Sheet, installed_sheets
from lmcourse.solutions import find_solution

ROOT = Path(__file__).resolve().parents[1]
SITE = ROOT / "_build" / "html"
WRONG = [json.loads(line) for line in (ROOT / "tests/course/answers/wrong.jsonl").read_text("utf-8").splitlines()][::4]
BARE = "from lmcourse.exercises import checking, record\nchecking.verdict_in(globals(), record.find_record({!r}));"


def attempts(sheet: Sheet) -> Iterator[tuple[str, str, bool]]:
    """Each exercise's wrong answers, and then its solution, for those that build on it."""
    for record in sheet.automatic:
        yield from ((record.id, each["source"], True) for each in WRONG if each["exercise"] == record.id)
        yield record.id, find_solution(record.id).code, False


def in_a_kernel(sheet: Sheet) -> Iterator[float]:
    with run_kernel(stderr=subprocess.DEVNULL) as kernel:

        def seconds(code: str) -> float:
            start = time.perf_counter()
            kernel.execute_interactive(code, output_hook=lambda message: None)
            return time.perf_counter() - start

        seconds("\n".join([*sheet.given, "from lmcourse import check"]))
        for name, source, is_wrong in attempts(sheet):
            seconds(f"# exercise: {name}\n{source}")
            if is_wrong:
                bare = min(seconds(BARE.format(name)) for _ in range(2))
                yield seconds(f'check("{name}")') - bare


def in_a_page(page: Page, address: str, sheet: Sheet) -> Iterator[float]:
    if not (wrong := [name for name, _, is_wrong in attempts(sheet) if is_wrong]):
        return
    page.goto(f"{address}/notebooks/{sheet.chapter}/{sheet.name}.html")
    page.wait_for_selector("article[data-python=ready]", state="attached")
    page.locator(f"#answer-{wrong[0]} .cm-content").click()
    page.wait_for_timeout(5000)  # Typing a first answer takes longer than this.
    for name, source, is_wrong in attempts(sheet):
        (box := page.locator(f"#answer-{name}")).locator(".cm-content").click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(source)
        if is_wrong:
            box.get_by_role("button", name="Check").click()
            box.locator(".lm-verdict").wait_for(timeout=120_000)
            yield box.evaluate(UNTIL_FOUND)


UNTIL_FOUND = """async box => {
  const start = performance.now();
  while (box.querySelector(".lm-looking")) await new Promise(done => setTimeout(done, 10));
  return (performance.now() - start) / 1000;
}"""


def report(where: str, times: list[float]) -> None:
    spread = f"median {median(times):.2f} s, 95% within {quantiles(times, n=20)[-1]:.2f} s, most {max(times):.2f} s"
    print(f"{where}, over {len(times)} wrong answers, it adds: {spread}", flush=True)


if __name__ == "__main__":
    report("in a notebook", [took for sheet in installed_sheets() for took in in_a_kernel(sheet)])
    if not (SITE / "_static" / "live").is_dir():
        raise SystemExit("there is no live book: run `lmcourse book` first")
    with server_for(SITE, 0) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("LMCOURSE_CHROMIUM") or shutil.which("chromium"),
            args=["--disable-background-networking", "--disable-component-update", "--disable-sync"],
        )
        tab, host = browser.new_page(), f"http://127.0.0.1:{server.server_port}"
        report("in the page", [took for sheet in installed_sheets() for took in in_a_page(tab, host, sheet)])
