"""GPT-2's writing in Chromium: on `lmcore`, and on a learner's functions, for which the solutions stand.

Run `lmcourse book` first.
"""

from browser import SITE, opened
from cells import give_gpt2, keep_solutions, seconds_for
from playwright.sync_api import Page

# Each is timed three times in its lab's scratch cell, from the prompt to the last token.
WRITERS = [
    ("lmcore", "gpt2", 32, "list(generate(gpt2, tokenizer.encode(text), {}, temperature=0))"),
    ("the fourteen answers, checked against lmcore", "gpt2", 10, "mine.write(text, {}, temperature=0)"),
    ("Your own GPT", "your-gpt", 10, "my.write(gpt2, tokenizer.encode(text), {}, 1024, 0, np.random.default_rng(0))"),
]
TIMED = """from timeit import repeat
text = "The best way to learn something is"
print(sorted(repeat(lambda: {}, number=1, repeat=3))[1])"""


def tokens_a_second(page: Page, address: str, tokens: int, call: str) -> float:
    page.goto(address)
    page.wait_for_selector("article[data-python=ready]", state="attached")
    give_gpt2(page, ["config.json", "tokenizer.json", "model.safetensors"])
    scratch = page.locator(".lm-scratch")
    scratch.locator(".cm-content").fill(TIMED.format(call.format(tokens)))
    seconds_for(scratch)
    if "○" in (shown := "".join(page.locator(".lm-output").all_inner_texts())) and "mine" in call:
        raise SystemExit(f"a part was the course's, and not the learner's:\n{shown}")
    return tokens / float(scratch.locator(".lm-output").inner_text())


if __name__ == "__main__":
    with opened(SITE) as (page, address):
        page.goto(f"{address}/search.html")
        keep_solutions(page)
        for name, lab, tokens, call in WRITERS:
            speed = tokens_a_second(page, f"{address}/book/labs/{lab}.html", tokens, call)
            print(f"{name}: {speed:.2f} tokens/s, over {tokens} tokens", flush=True)
