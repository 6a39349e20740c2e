"""Work going out of one browser and into another. test_bringing_in.py has what is made of each kind of file."""

import json

import pytest
from playwright.sync_api import expect

from lmcourse.grading.submission import digest

from browsing import LESSON, checked, code_in, open_live, paste_answer, serious_faults, type_answer, visitor
from classroom import NAME, RIGHT, WRITTEN
from support import CHAPTER, RELEASED, lesson_code, save

pytestmark = pytest.mark.slow
FIRST_RELEASE = json.loads((RELEASED / "browser-answers.json").read_bytes())
CELL = f"cell.{CHAPTER}.{NAME}."
COUNT_ASKS = "asks = 0; navigator.storage.persist = async () => (asks++, false)"


def answer(name, source):
    return {f"lmcourse/answer/{name}": json.dumps({"version": 1, "source": source, "passed": False})}


def holding(address, stored):
    storage = [{"name": name, "value": value} for name, value in stored.items()]
    return {"cookies": [], "origins": [{"origin": address.rsplit("/", 2)[0], "localStorage": storage}]}


def work_in(page):
    stored = page.evaluate("({...localStorage})")
    return {key: json.loads(x) for key, x in stored.items() if key.startswith("lmcourse/") and key.count("/") == 2}


def downloaded(button, folder):
    with button.page.expect_download() as download:
        button.press("Enter")
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def dialog_of(page):
    page.get_by_role("button", name="Back up or restore").first.press("Enter")
    return page.get_by_role("dialog", name="Back up or restore your work")


def choose(dialog, button, path, words):
    with dialog.page.expect_file_chooser() as chooser:
        dialog.get_by_role("button", name=button).press("Enter")
    chooser.value.set_files(path)
    expect(dialog.get_by_role("status")).to_contain_text(words)


def test_work_moves_to_another_browser_by_a_notebook_and_by_a_backup(browser, address, tmp_path):
    first = lesson_code(f"{CHAPTER}/{NAME}")[0]
    cells = answer(CELL + digest(first), f"{first}\nmine = 1") | answer(CELL + "scratch", "print('ក')\n")
    loan = {"lmcourse/borrowed/log-probability": '{"version": 1, "borrowed": false}'}
    stored = FIRST_RELEASE | cells | answer(CELL + "0123abcd", "lost = 1") | loan
    with visitor(browser, address, storage_state=holding(address, stored)) as page:
        page.goto(f"{address}{LESSON}.html")
        page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
        paste_answer(page, "bits-per-byte", RIGHT["bits-per-byte"])
        notebook = downloaded(page.get_by_role("button", name="Download my notebook").first, tmp_path)
        backup = downloaded(dialog_of(page).get_by_role("button", name="Back up"), tmp_path)
    entries = json.loads(backup.read_bytes())["entries"]
    sources = {key: entry["source"] for key, entry in entries.items() if "source" in entry}
    assert entries.keys() == {*stored, "lmcourse/answer/bits-per-byte"}
    assert json.loads(notebook.read_bytes())["cells"][-1]["source"] == "print('ក')\n"

    with visitor(browser, address, viewport={"width": 390, "height": 800}) as page:
        open_live(page, f"{address}{LESSON}.html")
        dialog = dialog_of(page)
        choose(dialog, "Bring in notebooks", notebook, "brought in 5 answers, 2 edited cells and 1 scratch cell.")
        assert {key: entry["source"] for key, entry in work_in(page).items()} == sources
        assert serious_faults(page) == []
        page.keyboard.press("Escape")
        assert "Passed" in checked(page.locator("#answer-bits-per-byte"))
        box = type_answer(page, "bigram-counter", "newer = 1")

        open_live(welcome := page.context.new_page(), f"{address}book/welcome.html")
        choose(dialog := dialog_of(welcome), "Restore a backup", backup, "restored 1 answer. One replaced other work")
        expect(page.locator(".lm-bar").first).to_contain_text("3 of 12 exercises passed")
        expect(page.locator(f"#answer-{WRITTEN}")).to_have_value("Neither.")
        assert code_in(box) == sources["lmcourse/answer/bigram-counter"]
        before = work_in(page)
        choose(dialog, "Restore a backup", backup, "already has")

        more = answer("perplexity", "small = 1") | answer("log-probability", "#" * 6_000_000)
        large = {"format": "lmcourse-backup", "version": 1, "entries": {x: json.loads(y) for x, y in more.items()}}
        choose(dialog, "Restore a backup", save(large, tmp_path / "large.json"), "no room for that work. Nothing was")
        with (huge := tmp_path / "huge.json").open("wb") as file:
            file.truncate(50_000_001)
        choose(dialog, "Restore a backup", huge, "huge.json is larger than 50 MB")
        assert work_in(page) == before
        box.get_by_role("button", name="Restore my answer").click()
        assert code_in(box) == "newer = 1"


def test_much_work_brings_one_request_to_keep_it_and_a_reminder_that_can_be_put_off(browser, address, tmp_path):
    def work(source, count):
        return {key: entry for n in range(count) for key, entry in answer(f"another-lessons-{n}", source).items()}

    with visitor(browser, address, storage_state=holding(address, FIRST_RELEASE | work("x = 1", 5))) as page:
        page.add_init_script(COUNT_ASKS)
        page.goto(f"{address}{LESSON}.html")
        reminders = page.locator(".lm-reminder:visible")
        assert (page.evaluate("asks"), reminders.count()) == (0, 0)
        type_answer(page, "bits-per-byte", "y = 1")
        expect(reminders).to_contain_text("10 answers and cells")
        assert page.evaluate("asks") == 1
        reminders.get_by_role("button", name="Not now").click()
        page.reload()
        type_answer(page, "bits-per-byte", "y = 2")
        assert (page.evaluate("asks"), reminders.count()) == (0, 0)

        page.evaluate("stored => Object.assign(localStorage, stored)", work("x = 2", 9))
        page.goto(f"{address}book/welcome.html")
        assert downloaded(reminders.get_by_role("button", name="Back up"), tmp_path).name.startswith("lmcourse-backup")
        expect(reminders).to_have_count(0)
        expect(dialog_of(page)).to_contain_text("Your last backup was on")
