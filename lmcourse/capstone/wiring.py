"""Calling parts by name, and the paths that a text takes through them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lmcore.arrays import Floats
from lmcore.attention import SelfAttention
from lmcore.layers import Linear
from lmcore.products import times
from lmcore.tokenizer import BYTES, Tokenizer
from lmcore.tokenizer.splitting import split_at_markers
from lmcore.transformer import Config, FeedForward, Transformer
from lmcourse.capstone.answers import Answer
from lmcourse.capstone.parts import PARTS

# The BPE exercises cut strings that end in "_". So each byte is given a letter, and none is given that one.
_LETTERS = {value: chr(value if 32 < value < 127 else 256 + value) for value in range(256)} | {32: "␣", 95: "‗"}
_BYTE_OF = {letter: BYTES[value] for value, letter in _LETTERS.items()}


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple[Any, ...]
    result: Any
    place: str


class Wiring:
    """Calls the answer to a part if it has one, and the stand-in if not. With `calls`, it keeps each call there."""

    def __init__(self, answers: Mapping[str, Answer], calls: list[Call] | None = None) -> None:
        self.answers, self.calls = answers, calls
        self.ran: set[str] = set()
        self.place = ""

    def __call__(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        part = PARTS[name]
        if name in self.answers:
            result = self.answer(name, *part.arguments(*arguments), **keywords)
            return np.asarray(result, float) if part.gives_array else result
        result = part.stand_in(self, *arguments, **keywords)
        if self.calls is not None:
            self.calls.append(Call(name, arguments, result, self.place))
        return result

    def answer(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        """What the learner's function itself returns, given these very arguments."""
        self.ran.add(name)
        result = self.answers[name].connected(self)(*arguments, **keywords)
        return list(result) if isinstance(result, Iterator) else result


def encode(run: Wiring, tokenizer: Tokenizer, text: str) -> list[int]:
    markers, ids = tokenizer.added | tokenizer.specials, []
    for stretch in split_at_markers(text, markers):
        if stretch in markers:
            ids.append(markers[stretch])
            continue
        for word in map(str.encode, tokenizer.split(stretch)):
            run.place = f"on the word {word.decode()!r}"
            # Only the merges that could apply, or each word would replay all 50,000 of GPT-2's.
            merges = [(_spelt(left), _spelt(right)) for left, right in tokenizer.merges if left + right in word]
            *pieces, _ = run("cut_word", _spelt(word), merges)
            ids += [tokenizer.tokens.index(b"".join(_BYTE_OF[letter] for letter in piece)) for piece in pieces]
    return ids


def _spelt(symbol: bytes) -> str:
    return "".join(_LETTERS[value] for value in symbol)


def require_fit(config: Config) -> None:
    """The exercises make GPT-2's kind of model, with either kind of positions."""
    kind = config.norm, config.activation, config.key_heads or config.heads, config.causal, config.residuals
    fits = kind == ("layer", "gelu", config.heads, True, True) and config.positions in ("learned", "rotary")
    if not fits or config.window is not None:
        raise ValueError(
            "these parts make a model like the story model or GPT-2: layer norm, GELU, learned or rotary positions, "
            "a plain causal mask, residuals, and keys for every head"
        )


def logits(run: Wiring, model: Transformer, ids: Sequence[int], last: int = 0) -> Floats:
    """The course supplies the lookups and the products with the model's tables. All else goes through `run`."""

    def norm(layer: Any, x: Floats) -> Floats:
        return run("layer_norm", x, layer.gain.value, layer.bias.value, layer.epsilon)

    x = model.embedding.predict(ids).astype(float)
    if model.positions is not None:
        x += model.positions.predict(np.arange(len(ids)))
    for number, block in enumerate(model.blocks, start=1):
        run.place = f"in block {number}"
        attend = partial(_attend, run, block.attention, model.config.heads)
        think = partial(_feed_forward, run, block.feed_forward)
        x = run("block", x, partial(norm, block.attention_norm), attend, partial(norm, block.feed_forward_norm), think)
    run.place = "after the last block"
    x = norm(model.norm, x)[-last:]
    return (
        _apply(model.unembedding, x)
        if model.unembedding
        else times(x.astype(np.float32), model.embedding.table.value.T)
    )


def _apply(layer: Linear, x: Floats) -> Floats:
    """In the weights' own precision, or all of them would be copied into float64."""
    return layer.predict(x.astype(layer.weights.value.dtype)).astype(float)


def _attend(run: Wiring, layer: SelfAttention, heads: int, x: Floats) -> Floats:
    tokens, width = x.shape
    queries, keys, values = (_apply(table, x) for table in (layer.queries, layer.keys, layer.values))
    if layer.rotary is not None:
        queries, keys = (
            np.hstack(run("rotary", run("split_heads", each, heads), list(range(tokens)), layer.rotary))
            for each in (queries, keys)
        )
    w_o = layer.output.weights.value
    if tokens > width:  # A one-hot x needs a column for each token. Heads that hold only zeros make room.
        heads = -(-tokens // layer.head_width)
        spare = (0, heads * layer.head_width - width)
        queries, keys, values = (np.pad(each, [(0, 0), spare]) for each in (queries, keys, values))
        w_o = np.pad(w_o, spare)
    mixed = run("multi_head", queries, keys, values, w_o, heads)[:, :width]
    return mixed if layer.output.bias is None else mixed + layer.output.bias.value


def _feed_forward(run: Wiring, layer: FeedForward, x: Floats) -> Floats:
    return _apply(layer.down, run("gelu", _apply(layer.up, x)))
