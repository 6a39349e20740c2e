"""The figures of Prediction."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from lmcore import probability
from lmcore.data import grammar
from lmcore.ngram import BOS, EOS, NGram
from lmcourse.figures.charts import PROBABILITY, Axis, bars, curves, grid
from lmcourse.figures.controls import Slider, Text
from lmcourse.figures.figure import figure
from lmcourse.figures.panels import chips, note, readout
from lmcourse.figures.svg import BLUE, GREEN, GREY, ORANGE

_SECRET = "the cat sat by the window and watched the rain"
_CORPUS = [sentence.split() for sentence in ("the cat sat", "the dog sat", "the cat ran")]
_WORDS = ["the", "cat", "dog", "sat", "ran"]
_ORDERS = range(2, 9)


@figure(
    "Shannon's guessing game. Under each letter is the number of guesses that it took you.",
    guesses=Text("Your guesses", limit=2000),
)
def guessing_game(guesses: str) -> str:
    costs: list[int] = []
    wrong: list[str] = []
    for guess in guesses.lower():
        if len(costs) == len(_SECRET):
            break
        if guess == _SECRET[len(costs)]:
            costs.append(len(wrong) + 1)
            wrong = []
        elif guess not in wrong and guess in "abcdefghijklmnopqrstuvwxyz ":
            wrong.append(guess)
    found, finished = len(costs), len(costs) == len(_SECRET)
    letters = chips(
        [*_SECRET[:found], *("" if finished else "?")],
        under=[*costs, "·"],
        colours=[*(GREEN if cost == 1 else ORANGE for cost in costs), GREY],
    )
    status = note("That is the whole sentence." if finished else "Type a letter or a space. Never delete: just go on.")
    tried = chips(wrong, "not:", colours=[GREY] * len(wrong)) if wrong else ""
    scores = {"letters found": f"{found} of {len(_SECRET)}", "right first time": f"{costs.count(1)} of {found}"}
    return letters + tried + status + readout(scores)


@figure(
    "The chain rule. Each bar is a share of the one above it, whose length is the dashed outline.",
    first=Slider("P(the)", 0, 1, 0.05, 0.2),
    second=Slider("P(cat | the)", 0, 1, 0.05, 0.1),
    third=Slider("P(sat | the cat)", 0, 1, 0.05, 0.5),
)
def chain_rule(first: float, second: float, third: float) -> str:
    shares = [1, first, first * second, first * second * third]
    return readout({"P(the cat sat)": f"{first:g} × {second:g} × {third:g} = {shares[-1]:.4g}"}) + bars(
        ["any text", "the", "the cat", "the cat sat"],
        shares,
        Axis("share of all texts that start this way", PROBABILITY.ticks),
        colours=[GREY, BLUE, BLUE, ORANGE],
        outlines=[1, *shares[:-1]],
    )


@figure(
    "A bigram model is a matrix of counts. The ring marks the pair just counted.",
    step=Slider("Pairs counted", 0, 12, 1, 4),
    sentence=Text("Score this", "the cat sat", limit=60),
)
def bigram_counter(step: int, sentence: str) -> str:
    rows, columns = [BOS, *_WORDS], [*_WORDS, EOS]
    counted = [pair for words in _CORPUS for pair in pairwise([BOS, *words, EOS])][:step]
    counts, totals = Counter(counted), Counter(before for before, _ in counted)
    corpus = ""
    for number, words in enumerate(_CORPUS):
        done = min(step - 4 * number, 5)  # Each sentence has four pairs, and five tokens.
        colours = [GREY if done <= 0 or i > done else ORANGE if i >= done - 1 and done < 5 else BLUE for i in range(5)]
        corpus += chips([BOS, *words, EOS], colours=colours)
    table = grid(
        rows,
        columns,
        [[counts[row, column] for column in columns] for row in rows],
        ("previous", "next word"),
        largest=3,
        marked=[(rows.index(before), columns.index(word)) for before, word in counted[-1:]],
    )
    words = sentence.lower().split()
    asked = list(pairwise([BOS, *words, EOS]))
    factors = " × ".join(f"{counts[pair]}/{totals[pair[0]]}" if totals[pair[0]] else "0" for pair in asked)
    score = math.prod(counts[pair] / max(totals[pair[0]], 1) for pair in asked)
    scored = readout({f"P({' '.join(words)})": f"{factors} = {score:.3g}"})
    return f'{corpus}{table}<div style="overflow-wrap:anywhere">{scored}</div>'


@figure(
    "What follows “dog”, after add-k smoothing. The dashed outline is the unsmoothed estimate.",
    k=Slider("k", 0, 5, 0.05, 0.0),
)
def smoothing(k: float) -> str:
    model, raw = NGram.fit(_CORPUS, add_k=k), NGram.fit(_CORPUS)
    words = [*_WORDS, EOS]
    scores = {
        f"P({text})": f"{model.sentence_probability(text.split()):.4f}" for text in ("the dog sat", "the dog ran")
    }
    return readout(scores) + bars(
        words,
        [model.probability(word, ["dog"]) for word in words],
        Axis("P(word | dog)", PROBABILITY.ticks),
        outlines=[raw.probability(word, ["dog"]) for word in words],
    )


@figure(
    "Each slider is the probability that a model gave to the token that came. The loss is the mean of the bars.",
    first=Slider("the", 0, 1, 0.025, 0.5),
    second=Slider("cat", 0, 1, 0.025, 0.25),
    third=Slider("sat", 0, 1, 0.025, 0.5),
    fourth=Slider("end", 0, 1, 0.025, 0.125),
)
def perplexity(
    first: float,
    second: float,
    third: float,
    fourth: float,
    using: Callable[[Sequence[float]], float] = probability.perplexity,
) -> str:
    given = [first, second, third, fourth]
    loss = probability.cross_entropy(given)
    readings = {
        "loss": f"{loss:.3f} nats",
        "in bits": f"{loss / math.log(2):.2f}",
        "perplexity": f"{using(given):.2f}",
    }
    surprises = probability.surprises(given).tolist()
    return readout(readings) + bars(["the", "cat", "sat", EOS], surprises, Axis("surprise, in nats", range(5)))


@cache
def _stories() -> tuple[list[list[str]], list[list[str]]]:
    rng = np.random.default_rng(0)
    return grammar.stories(300, rng), grammar.stories(200, rng)


@cache
def _scores(order: int) -> tuple[float, float, float]:
    """Perplexity on the counted and the held-out stories, and the share of held-out n-grams never seen."""
    counted, held_out = _stories()
    model, raw = NGram.fit(counted, order, add_k=0.01), NGram.fit(counted, order)

    def steps(scorer: NGram, stories: list[list[str]]) -> list[float]:
        return [p for story in stories for p in scorer.step_probabilities(story)]

    unseen = float(np.mean(np.equal(steps(raw, held_out), 0)))
    return probability.perplexity(steps(model, counted)), probability.perplexity(steps(model, held_out)), unseen


@figure(
    "N-gram models counted on 300 stories, with k = 0.01, and tried on 200 others.",
    order=Slider("n", 2, _ORDERS[-1], 1, 2),
)
def context_length(order: int) -> str:
    series = {
        "counted stories": [_scores(n)[0] for n in _ORDERS],
        "held-out stories": [_scores(n)[1] for n in _ORDERS],
        "best possible": [math.exp(grammar.entropy())] * len(_ORDERS),
    }
    chart = curves(_ORDERS, series, Axis("n", _ORDERS), Axis("perplexity", [1, 1.5, 2, 2.5, 3]), at=order)
    return chart + readout({"held-out n-grams never counted": f"{_scores(order)[2]:.1%}"})
