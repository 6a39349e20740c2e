"""The story model writes on the welcome page."""

import re

import pytest
from playwright.sync_api import expect

from lmcore.generation import generate
from lmcore.pretrained import load_model, load_tokenizer
from lmcore.sampling import next_token_distribution
from lmcourse.web import writer

from browsing import open_live, serious_faults, type_code, visitor


def chances_after(text, **settings):
    return next_token_distribution(
        load_model("stories").logits(load_tokenizer("stories").encode(f"<|endoftext|>{text}"))[-1], **settings
    )


def test_the_chances_are_those_after_the_prompt_and_the_tokens_kept():
    kept, settings = load_tokenizer("stories").encode(" saw a"), {"temperature": 1.5, "top_k": 40, "top_p": 0.8}
    wanted = chances_after("One day, Tom saw a", **settings)
    assert writer.chances("One day, Tom", kept, list(range(4096)), **settings) == pytest.approx(wanted, abs=1e-5)


def opens_under(token):
    """Its alternatives are wholly on the screen, on the line below it, with no need to scroll across them."""
    token.click()
    rivals = token.page.locator(".lm-rivals")
    for part in (token, rivals):
        expect(part).to_be_in_viewport(ratio=0.99)
    above, below = token.bounding_box(), rivals.bounding_box()
    assert 0 <= below["y"] - above["y"] - above["height"] < 20
    assert rivals.evaluate("box => box.scrollWidth <= box.clientWidth")


def follows_the_sliders(page):
    """The alternatives to the token after "Once upon a time," are open, and the temperature is at 0."""
    column = page.locator(".lm-rivals td:last-child")
    expect(column).to_have_text(["100.0%", *["ruled out"] * 5])
    for label, keys in {"Temperature": ["End"], "Top-k": ["Home", "ArrowRight"], "Top-p": ["End"]}.items():
        for key in keys:
            page.get_by_role("slider", name=label).press(key)
    best = sorted(chances_after("Once upon a time,", temperature=2, top_k=2), reverse=True)[:2]
    expect(column).to_have_text([*(f"{chance:.1%}" for chance in best), *["ruled out"] * 4])


@pytest.mark.slow
def test_the_story_model_writes_and_shows_what_else_a_token_could_have_been(browser, address):
    with visitor(browser, address, viewport={"width": 390, "height": 700}) as page:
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
        tokens = page.locator(".lm-story span")
        for token in (tokens.last, tokens.nth(2)):
            opens_under(token)
        follows_the_sliders(page)
        assert serious_faults(page) == []
        page.get_by_role("button", name="Close").press("Escape")
        expect(page.locator(".lm-rivals")).to_have_count(0)
        expect(tokens.nth(2)).to_be_focused()
        page.get_by_role("slider", name="Temperature").press("Home")
        opens_under(tokens.first)
        expect(page.locator(".lm-chosen")).to_contain_text(re.compile(r"␣time.*100\.0%"))
        rival = page.locator(".lm-rivals tr:has-text('ruled out') button").first
        text = rival.inner_text().replace("␣", " ")
        rival.click()
        expect(page.locator(".lm-story")).to_contain_text(f"Once upon a{text}")


@pytest.mark.slow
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
