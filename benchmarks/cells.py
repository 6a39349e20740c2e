"""Every cell of the built book, run in Chromium on the solutions: how long it takes, and whether it runs at all.

Run `lmcourse book` first. Words choose the pages whose names hold them. `--record` keeps the times in
book/web/seconds.json, from which the pages say how long a cell will take. `--stand-ins` runs with no answers.
"""

import json
import sys
import time
from pathlib import Path

from browser import SITE, opened
from playwright.sync_api import Locator, Page

from lmcore.pretrained.hub import model_file
from lmcourse.exercises.record import installed_sheets
from lmcourse.solutions import solutions_in
from lmcourse.web.page_cells import SECONDS, settings_of

ROOT = Path(__file__).resolve().parents[1]
WORTH_SAYING = 2.0  # Seconds.
KEEP = """answers => Object.entries(answers).forEach(([id, source]) =>
  localStorage.setItem(`lmcourse/answer/${id}`, JSON.stringify({version: 1, source})))"""


def keep_solutions(page: Page) -> None:
    page.evaluate(KEEP, {name: f"# exercise: {name}\n{x.code}" for name, x in solutions_in(ROOT).items() if x.code})


def give_gpt2(page: Page, names: list[str]) -> None:
    page.locator(".lm-gpt2 input").set_input_files([model_file("openai-community/gpt2", name) for name in names])
    page.get_by_text("files are ready").wait_for()


def seconds_for(cell: Locator) -> float:
    start, in_full = time.perf_counter(), cell.get_by_role("button", name="Run it in full")
    idle = cell.get_by_role("button", name="Run", exact=True)
    idle.click()
    idle.or_(in_full).wait_for(timeout=0)
    if in_full.count():
        in_full.click()
        idle.wait_for(timeout=0)
    seconds, said = time.perf_counter() - start, cell.locator(".lm-running").inner_text()
    if not said.startswith("Ran"):
        print(f"  {cell.get_attribute('id')}: {said}", *cell.locator(".lm-error").all_inner_texts())
    return round(seconds, 1)


def times_of(page: Page, address: str) -> dict[str, float]:
    page.goto(address)
    page.wait_for_selector("article[data-python=ready]", state="attached")
    facts, times = json.loads(page.locator("#lm-page").text_content() or ""), {}
    if facts["gpt2"]:
        give_gpt2(page, facts["gpt2"])
    for each in (each for each in facts["cells"] if "starter" in each):
        times[each["id"]] = seconds_for(cell := page.locator(f"#cell-{each['id']}"))
        if "smaller" in each:  # The cells below then run on what the smaller one gave.
            cell.locator(".cm-content").fill(each["smaller"]["source"])
            times[f"{each['id']} smaller"] = seconds_for(cell)
    return {name: seconds for name, seconds in times.items() if seconds >= WORTH_SAYING}


def main(page: Page, address: str, words: list[str], flags: list[str]) -> None:
    pages = [f"notebooks/{sheet.chapter}/{sheet.name}" for sheet in installed_sheets()]
    pages += [f"book/labs/{name}" for name in settings_of(ROOT)["labs"]]
    if "--stand-ins" not in flags:
        page.goto(f"{address}/search.html")
        keep_solutions(page)
    for name in (name for name in pages if not words or any(word in name for word in words)):
        times = times_of(page, f"{address}/{name}.html")
        print(f"{name}: {sum(times.values()):.0f} s in its long cells, {times}", flush=True)
        if "--record" in flags:
            every = json.loads((ROOT / SECONDS).read_bytes()) | {name.partition("/")[2]: times}
            (ROOT / SECONDS).write_text(json.dumps(dict(sorted(every.items())), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with opened(SITE) as (page, address):
        main(page, address, [x for x in sys.argv[1:] if x[0] != "-"], [x for x in sys.argv[1:] if x[0] == "-"])
