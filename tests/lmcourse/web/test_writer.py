"""The story model writes on the welcome page."""

import re

import pytest
from playwright.sync_api import expect

from lmcore.generation import generate
from lmcore.pretrained import load_model, load_tokenizer

from browsing import open_live, type_code, visitor

pytestmark = pytest.mark.slow


def test_the_story_model_writes_and_shows_what_else_a_token_could_have_been(browser, address):
    with visitor(browser, address) as page:
        asked = []
        page.context.on("request", lambda sent: asked.append(sent.url.rpartition("/")[2]))
        open_live(page, f"{address}book/welcome.html")
        assert "course.zip" in asked and "model.safetensors" not in asked
        page.get_by_label("It begins").click()
        type_code(page, "Once upon a")
        for key in ("Tab", "Home"):  # The temperature.
            page.keyboard.press(key)
        page.get_by_role("button", name="Write a story").click()
        expect(page.get_by_text("The stronger a token")).to_be_visible()
        assert asked.count("model.safetensors") == 1
        ids = load_tokenizer("stories").encode("<|endoftext|>Once upon a")
        greedy = load_tokenizer("stories").decode(generate(load_model("stories"), ids, 20, temperature=0))
        assert page.locator(".lm-story").text_content().startswith(f"Once upon a{greedy}")
        page.locator(".lm-story span").first.click()
        expect(page.locator(".lm-chosen")).to_contain_text(re.compile(r"␣time.*100\.0%"))
        rival = page.locator(".lm-rivals tr:has-text('ruled out') button").first
        text = rival.inner_text().replace("␣", " ")
        rival.click()
        expect(page.locator(".lm-story")).to_contain_text(f"Once upon a{text}")


@pytest.mark.sweep
def test_the_story_model_writes_after_a_download_of_its_weights_has_failed(browser, address):
    page, asked = browser.new_page(), []

    def fail_at_first(route):
        asked.append(route.request.url)
        route.abort() if len(asked) == 1 else route.continue_()

    page.context.route("**/model.safetensors", fail_at_first)
    open_live(page, f"{address}book/welcome.html")
    page.get_by_role("button", name="Write a story").click()
    expect(page.get_by_text(re.compile(r"I/O error.*model\.safetensors"))).to_be_visible(timeout=60_000)
    page.get_by_role("button", name="Write a story").click()
    expect(page.locator(".lm-story span").first).to_be_visible(timeout=60_000)
    assert len(asked) == 2
    page.close()
