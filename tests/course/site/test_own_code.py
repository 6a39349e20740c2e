"""The course's ending in Chromium: a project, The whole picture and GPT-2, on answers that the browser keeps."""

import json
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from lmcore.generation import generate
from lmcore.pretrained import load_model, load_tokenizer
from lmcore.pretrained.hub import model_file
from lmcourse.capstone.answers import home
from lmcourse.capstone.parts import PARTS
from lmcourse.web.sheets import sheet_of

from browsing import cell_with, checked, code_in, need_runtime, open_live, paste_answer, ran, typed_into, visitor
from support import CHAPTER, GPT2, TASKS, hub_model, solutions

pytestmark = pytest.mark.slow
HUB = f"https://huggingface.co/{GPT2}/resolve/"
FILES = ["config.json", "tokenizer.json", "model.safetensors"]
FIFTEEN = {x: TASKS[x].solution for name in PARTS for x in (home(name)[1].id, *home(name)[1].builds_on)}


def keep(page, answers):
    """In the form that the first release stored."""
    entries = {
        f"lmcourse/answer/{x}": json.dumps({"version": 1, "source": y, "passed": True}) for x, y in answers.items()
    }
    page.evaluate("entries => Object.entries(entries).forEach(pair => localStorage.setItem(...pair))", entries)


def test_a_project_runs_on_a_stand_in_and_then_on_the_learners_own_stages(browser, address):
    need_runtime()
    with visitor(browser, address) as page:
        open_live(page, f"{address}notebooks/{CHAPTER}/1-prediction.html")
        project = page.locator(".lm-cell", has_text="yours(").last
        built = project.locator(".lm-output").inner_text()
        assert ran(project) == built and "A stand-in runs here" in built
        stages = [x for x in sheet_of(f"{CHAPTER}/1-prediction").automatic if f'"{x.id}"' in code_in(project)]
        for name, source in solutions("1-prediction").items():
            if any(name in (stage.id, *stage.builds_on) for stage in stages):
                assert "Passed" in checked(paste_answer(page, name, source))
        box, *results = ran(project).splitlines()
        assert box.startswith("This is your code") and results and results == built.splitlines()[1:]


def test_the_whole_picture_writes_on_fifteen_answers_and_follows_one_that_breaks(browser, address):
    need_runtime()
    with visitor(browser, address) as page:
        other = page.context.new_page()
        other.goto(f"{address}search.html")
        keep(other, FIFTEEN)
        open_live(page, f"{address}notebooks/{CHAPTER}/9-whole-picture.html")
        story, table = cell_with(page, "a little fox"), cell_with(page, "mine = Assembly")
        shorter = code_in(story).replace("max_tokens=60, rng=rng", "max_tokens=12, temperature=0")
        written = ran(typed_into(story, shorter))
        assert table.locator(".lm-output").inner_text().count("✓ yours") == 15 and "parts of yours: 15" in written
        model, tokenizer = load_model("stories"), load_tokenizer("stories")
        prompt = "Once upon a time, there was a little fox who"
        assert prompt + tokenizer.decode(generate(model, tokenizer.encode(prompt), 12, temperature=0)) in written

        keep(other, {PARTS["gelu"].exercise: "def gelu(x):\n    return np.maximum(x, 0)"})
        assert "parts of yours: 14" in ran(story)
        expect(table.locator(".lm-output")).to_contain_text("The first part at fault: `gelu`")


def test_a_slow_machine_is_offered_a_smaller_run_and_a_quick_cell_corrects_its_pace(browser, address):
    need_runtime()
    with visitor(browser, address) as page:
        page.add_init_script("localStorage['lmcourse/pace'] ??= 50")
        open_live(page, f"{address}notebooks/11-transformer/your-own-gpt.html")
        cell = cell_with(page, "STEPS, rng = 700")
        cell.locator(".cm-content").press("Shift+Enter")
        expect(cell).to_contain_text(re.compile(r"will take about \d+ minutes. .* for 300 steps, not 700"))
        cell.get_by_role("button", name="Run a smaller one").click()
        expect(cell.locator(".cm-content")).to_contain_text("STEPS, rng = 300")
        cell.get_by_role("button", name="Stop").click()
        expect(cell).to_contain_text("Stopped.")
        cell.get_by_role("button", name="Put back").click()
        assert "STEPS, rng = 700" in code_in(cell)

        open_live(page, f"{address}notebooks/03-optimisers/optimisers.html")
        cells = json.loads(page.locator("#lm-page").text_content())["cells"]
        ran(page.locator(f"#cell-{next(x['id'] for x in cells if x.get('seconds') and not x['isProject'])}"))
        assert float(page.evaluate("localStorage['lmcourse/pace']")) == 25


class Hub(SimpleHTTPRequestHandler):
    """A copy of the hub's files. It breaks off the first download of the weights."""

    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()

    def copyfile(self, source, target):
        self.server.sent.append(self.path[1:])
        if self.server.sent.count("model.safetensors") == 1:
            return target.write(source.read(10**6))
        return shutil.copyfileobj(source, target, 2**22)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def folder():
    hub_model(GPT2)
    [found] = {model_file(GPT2, name).parent for name in FILES}
    return found


def test_gpt2_is_downloaded_on_a_click_and_writes_the_desktops_tokens_on_the_learners_functions(
    browser, address, folder, tmp_path
):
    need_runtime()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Hub, directory=folder)) as hub:
        hub.sent, copy = [], f"http://127.0.0.1:{hub.server_port}/"
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        with visitor(browser, address, also=(HUB, copy), profile=tmp_path) as page:

            def to_the_copy(route):
                place = copy + route.request.url.rpartition("/")[2]
                route.fulfill(status=302, headers={"Location": place, "Access-Control-Allow-Origin": "*"})

            page.route(f"{HUB}**", to_the_copy)
            open_live(page, f"{address}book/labs/gpt2.html")
            keep(page, FIFTEEN)
            panel, cell = page.locator(".lm-gpt2"), cell_with(page, "written = mine.write")
            ran(cell)
            expect(cell).to_contain_text("This needs GPT-2's config.json, tokenizer.json and model.safetensors first")
            assert hub.sent == []
            panel.get_by_role("button", name="Download 549 MB").click()
            expect(panel).to_contain_text("The download of model.safetensors broke off")
            panel.get_by_role("button", name="Download 548 MB").click()
            expect(panel).to_contain_text("files are ready")

            open_live(page, f"{address}book/labs/gpt2.html")
            expect(panel).to_contain_text("files are ready")
            assert hub.sent == [*FILES, "model.safetensors"]
            written = ran(typed_into(cell, code_in(cell).replace("10", "3")))
            assert cell_with(page, "mine = Assembly").locator(".lm-output").inner_text().count("✓ yours") == 14

            model, tokenizer, prompt = load_model(GPT2), load_tokenizer(GPT2), "The best way to learn something is"
            greedy = list(generate(model, tokenizer.encode(prompt), 10, temperature=0))
            assert written.splitlines() == [prompt + tokenizer.decode(greedy[:3]), "the same as lmcore: True"]
            text = "naïve ３½ 猫 ខ្មែរ it's\u00a0\x1c 🙂"
            scratch = page.locator(".lm-scratch")
            asked = f"list(generate(gpt2, tokenizer.encode(prompt), 10, temperature=0)), tokenizer.encode({text!a})"
            assert ran(typed_into(scratch, asked)).strip() == str((greedy, tokenizer.encode(text)))
            hoard = "hoard = [np.empty(2**28, 'b') for _ in range(16)]"
            assert "no more memory to give Python" in ran(typed_into(scratch, hoard))
            panel.get_by_role("button", name="Remove the download").click()
            page.wait_for_function("caches.keys().then(names => !names.length)")
        hub.shutdown()


def test_chosen_files_are_known_by_what_they_hold_and_the_tokenizer_gets_its_box(browser, address, folder, tmp_path):
    need_runtime()
    weights_start = (folder / "model.safetensors").open("rb")
    with weights_start, visitor(browser, address) as page:
        open_live(page, f"{address}book/labs/gpt2-tokenizer.html")
        panel, good = page.locator(".lm-gpt2"), (folder / "tokenizer.json").read_bytes()
        for name, content, words in [
            ("tokenizer.json", b"<!doctype html><title>tokenizer.json</title>", "is a web page"),
            ("tokenizer.json", good[:5000], "is damaged"),
            ("tokenizer.json", model_file("stories", "tokenizer.json").read_bytes(), "is not one of the files"),
            ("model.safetensors", weights_start.read(20_000), "has 20,000 bytes"),
            ("tokenizer (1).json.txt", good, "files are ready"),
        ]:
            (tmp_path / name).write_bytes(content)
            panel.locator("input").set_input_files(tmp_path / name)
            expect(panel).to_contain_text(words)
        cell = cell_with(page, "live(cutter")
        ran(cell)
        cell.get_by_role("textbox").last.press("Home")
        page.keyboard.type(" ")
        expect(cell.get_by_role("figure")).to_contain_text("␣unbelievable")
