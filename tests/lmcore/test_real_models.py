"""GPT-2, DistilGPT-2 and SmolLM2 on the course's code, against transformers in float32."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmcore.data import texts
from lmcore.generation import generate, generate_batch
from lmcore.pretrained import load_chat, load_model, load_tokenizer
from lmcore.scoring import score_text

from support import SMOL, hub_model, peer, real_data

pytestmark = pytest.mark.slow
PROMPTS = [
    "The capital of France is",
    "Once upon a time, there was a",
    "def fibonacci(n):\n",
    "1, 2, 3, 4,",
    "Dear Sir or Madam,",
    "Q: Why is the sky blue?\nA:",
    "Le chat boit de l'eau et",
    "ខ្មែរ 🌊",
    '{"name": "',
    "It",
]
AWKWARD = [
    " ",
    "  ",
    "\n",
    "\r\n",
    "\t",
    "\xa0",
    "\x04",
    "\x1d",
    "\x85",
    "a",
    "It",
    "'s",
    "42",
    "٣",
    "½",
    "ខ្",
    "🌊",
    "!",
]
any_text = st.text(st.characters(exclude_categories=["Cs", "Cn"]), max_size=8)
texts_to_cut = st.lists(st.sampled_from([*AWKWARD, "<|endoftext|>", "<|im_end|>"]) | any_text, max_size=12).map("".join)


@pytest.fixture(
    scope="module",
    params=["openai-community/gpt2", pytest.param("distilbert/distilgpt2", marks=pytest.mark.sweep), SMOL],
)
def pair(request):
    hub, torch, folder = peer("transformers"), peer("torch"), hub_model(request.param)
    theirs = hub.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).eval().requires_grad_(False)
    # AutoTokenizer would rebuild SmolLM2's as GPT-2's, without the cut round digits that its file asks for.
    cutter = hub.PreTrainedTokenizerFast.from_pretrained(folder)
    ours, tokenizer = load_model(request.param), load_tokenizer(request.param)
    return SimpleNamespace(ours=ours, tokenizer=tokenizer, theirs=theirs, cutter=cutter, tensor=torch.tensor)


def test_the_ids_are_theirs_in_six_scripts(pair):
    files = sorted(real_data("udhr").glob("*.txt"))
    assert len(files) == 6
    for file in files:
        text = file.read_bytes().decode()
        assert pair.tokenizer.encode(text) == pair.cutter.encode(text), file.name


def test_the_ids_are_theirs_on_any_text(pair):
    @given(texts_to_cut)
    def agree(text):
        assert pair.tokenizer.encode(text) == pair.cutter.encode(text)

    agree()


def test_the_logits_are_theirs(pair):
    ids = pair.tokenizer.encode(" ".join(PROMPTS) + texts.prose())[:200]
    logits = pair.ours.logits(ids)
    assert logits.dtype == np.float32
    np.testing.assert_allclose(logits, pair.theirs(pair.tensor([ids])).logits[0], atol=1e-3, rtol=0)


def test_fifty_greedy_tokens_are_theirs_on_ten_prompts(pair):
    prompts, end = [pair.tokenizer.encode(prompt) for prompt in PROMPTS], pair.ours.end_id
    longest = max(map(len, prompts))
    padded = pair.tensor([[end] * (longest - len(ids)) + ids for ids in prompts])
    real = pair.tensor([[0] * (longest - len(ids)) + [1] * len(ids) for ids in prompts])
    rows = pair.theirs.generate(padded, attention_mask=real, max_new_tokens=50, do_sample=False, pad_token_id=end)
    expected = [row[: [*row, end].index(end)] for row in rows[:, longest:].tolist()]
    assert [reply.ids for reply in generate_batch(pair.ours, prompts, 50, temperature=0)] == expected
    assert list(generate(pair.ours, prompts[0], 50, temperature=0)) == expected[0]
    assert sum(len(row) == 50 for row in expected) >= 6


def test_perplexity_through_a_sliding_window_is_theirs(pair):
    text = texts.prose()[:5000]
    ids, window = pair.cutter.encode(f"<|endoftext|>{text}"), pair.ours.config.context
    total, done = 0.0, 1
    for end in [*range(window + 1, len(ids), window // 2), len(ids)]:
        seen = pair.tensor(ids[max(end - 1 - window, 0) : end - 1])
        scores = pair.theirs(seen[None], logits_to_keep=end - done).logits[0].log_softmax(-1)
        total, done = total - float(scores[range(end - done), ids[done:end]].sum()), end
    score = score_text(pair.ours, pair.tokenizer, text)
    assert score.tokens == len(ids) - 1 > 1024
    assert score.perplexity == pytest.approx(math.exp(total / score.tokens), rel=1e-3)


@pytest.mark.parametrize(
    "turns",
    [
        [("user", "What is 12 + 30?")],
        [("system", "Be brief."), ("user", " ខ្មែរ\n"), ("assistant", "{{ 1 + 1 }} \ue000"), ("user", "")],
    ],
)
def test_the_chat_prompt_is_theirs(turns):
    theirs = peer("transformers").AutoTokenizer.from_pretrained(hub_model(SMOL))
    chat, messages = load_chat(SMOL), [{"role": role, "content": content} for role, content in turns]
    assert chat.text(messages) == theirs.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
    assert chat.encode(messages) == theirs.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
