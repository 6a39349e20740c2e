"""The built book in Chromium: a move of a figure, the start of a second page, and the story model's writing.

Run `lmcourse book` first.
"""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Page, sync_playwright

from lmcourse.authoring.book import server_for
from lmcourse.exercises.record import installed_sheets

SITE = Path(__file__).resolve().parents[1] / "_build" / "html"

# For each move: the ms from the input until the new frame has been painted, and whether it said that it was working.
MOVES = """async box => {
  const painted = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  const status = box.querySelector(".lm-status"), moves = [];
  const settled = async () => {
    let said = false;
    do [said] = [said || status.textContent === "Working…", await painted()];
    while (box.ariaBusy !== "false");
    return said;
  };
  box.scrollIntoView({behavior: "instant"});
  await settled();
  for (const input of box.querySelectorAll("input[type=range], select")) {
    const first = input.value, options = [...input.options ?? []].map(option => option.value);
    const along = [1, 0.75, 0.5, 0.25, 0].map(share => +input.min + share * (input.max - input.min));
    for (const value of [...(input.options ? options : along), first]) {
      const start = performance.now();
      input.value = value;
      input.dispatchEvent(new Event("input"));
      const said = await settled();
      moves.push([performance.now() - start, said]);
    }
  }
  return moves;
}"""


def seconds_until_live(page: Page, address: str) -> float:
    start = time.perf_counter()
    page.goto(address, wait_until="commit")
    page.wait_for_selector("article[data-python=ready]", state="attached")
    return time.perf_counter() - start


def writing_speed(page: Page) -> float:
    """From the press of the button to the last token."""
    start = time.perf_counter()
    page.get_by_role("button", name="Write a story").click()
    page.wait_for_function("document.querySelector('.lm-writer .lm-status').textContent.includes('stronger')")
    return page.locator(".lm-story span").count() / (time.perf_counter() - start)


def main(page: Page, address: str) -> None:
    print(f"the first page is live in {seconds_until_live(page, f'{address}/book/welcome.html'):.1f} s")
    print(f"the story model writes {median(writing_speed(page) for _ in range(5)):.0f} tokens/s")
    starts, moves = [], []
    for sheet in installed_sheets():
        starts.append(seconds_until_live(page, f"{address}/notebooks/{sheet.chapter}/{sheet.name}.html"))
        page.evaluate("window.MathJax?.startup?.promise")
        moves += [move for box in page.locator(".lm-live").all() for move in box.evaluate(MOVES)]
    print(f"a later page is live in {median(starts):.1f} s, and the slowest in {max(starts):.1f} s")
    times, silent = [took for took, _ in moves], [took for took, said in moves if not said]
    slow = quantiles(times, n=20)[-1]
    print(f"{len(moves):,} moves: median {median(times):.0f} ms, 95% within {slow:.0f} ms")
    print(f"{len(times) - len(silent)} said that they were working, and the slowest other took {max(silent):.0f} ms")


@contextmanager
def opened(site: Path) -> Iterator[tuple[Page, str]]:
    """A tab, and the site's address."""
    if not (site / "_static" / "live").is_dir():
        raise SystemExit("there is no live book: run `lmcourse book` first")
    with server_for(site, 0) as server, sync_playwright() as playwright, tempfile.TemporaryDirectory() as profile:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch_persistent_context(  # With a cache on disk, as a reader's has.
            profile,
            executable_path=os.environ.get("LMCOURSE_CHROMIUM") or shutil.which("chromium"),
            args=["--disable-background-networking", "--disable-component-update", "--disable-sync"],
        )
        yield browser.new_page(), f"http://127.0.0.1:{server.server_port}"


if __name__ == "__main__":
    with opened(SITE) as (page, address):
        main(page, address)
