"""GPT-2's decoding beside a bare product and transformers', and the index of a pattern beside outlines-core's."""

from functools import partial

import numpy as np
from racing import print_peak_memory, race

from lmcore.constraints import Pattern
from lmcore.generation import generate
from lmcore.pretrained import load_model, load_tokenizer
from lmcore.tokenizer import Tokenizer
from lmcore.transformer import Transformer

GPT2, PROMPT = "openai-community/gpt2", "The history of the printing press begins"
PATTERN = r'\{"name": "[^"\\]{1,20}", "age": [0-9]{1,3}, "member": (true|false)\}'
TOKENS = 64


def beside_a_product(model: Transformer, token: int) -> None:
    """Each token must pass through every weight once. One matrix of them all, times a vector, is that and no more."""
    weights, width = sum(each.value.size for each in model.parameters()), model.config.width
    matrix, vector = np.random.default_rng(0).random((weights // width, width), np.float32), np.ones(width, np.float32)

    def write() -> None:
        assert len(list(generate(model, [token], TOKENS, temperature=0))) == TOKENS

    def multiply(matrix: np.ndarray) -> None:
        for _ in range(TOKENS):
            matrix @ vector

    for order, stored in (("rows", matrix), ("columns", np.asfortranarray(matrix))):
        mine, other = (TOKENS / seconds for seconds in race(write, partial(multiply, stored), rounds=9))
        print(f"decoding: {mine:.1f} tokens/s, a bare product by {order} {other:.1f}: {mine / other:.2f} of its speed")


def decoding(tokenizer: Tokenizer) -> None:
    model, ids = load_model(GPT2), tokenizer.encode(PROMPT)

    def ours() -> list[int]:
        return list(generate(model, ids, TOKENS, temperature=0))

    written = ours()
    print_peak_memory()
    beside_a_product(model, ids[0])
    import torch
    from transformers import AutoModelForCausalLM

    peer, prompt = AutoModelForCausalLM.from_pretrained(GPT2, dtype=torch.float32), torch.tensor([ids])

    def theirs() -> list[int]:
        options = {"max_new_tokens": TOKENS, "do_sample": False, "pad_token_id": model.end_id}
        return peer.generate(prompt, attention_mask=torch.ones_like(prompt), **options)[0, len(ids) :].tolist()

    assert written == theirs() and len(written) == TOKENS
    mine, other = (TOKENS / seconds for seconds in race(ours, theirs))
    print(f"decoding: {mine:.1f} tokens/s, transformers {other:.1f}: {mine / other:.2f} times its speed")


def indexing(tokenizer: Tokenizer) -> None:
    from outlines_core import Index, Vocabulary

    vocabulary = Vocabulary(50256, {token: [index] for index, token in enumerate(tokenizer.tokens[:-1])})
    mine, other = race(lambda: Pattern(PATTERN, tokenizer), lambda: Index(PATTERN, vocabulary))
    print(f"an index: {mine:.2f} s, outlines-core {other:.2f} s: {other / mine:.2f} of its speed")


if __name__ == "__main__":
    gpt2 = load_tokenizer(GPT2)
    decoding(gpt2)
    indexing(gpt2)
