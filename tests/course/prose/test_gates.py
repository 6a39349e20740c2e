"""What chapter 9 says that no cell, figure or worked case already holds."""

import math

import numpy as np
import pytest

from lmcore.data import grammar, tasks
from lmcore.optimisers import Adam
from lmcore.recurrent import GRU, LSTM, RNN
from lmcore.sequence_models import RecurrentModel, sequence_accuracy, sequence_loss
from lmcore.training import train

from support import TASKS, source_of

LESSON = "09-gates/gates"


def sigmoid(z):
    return 1 / (1 + math.exp(-z))


def half_life(gate):
    return math.log(0.5) / math.log(gate)


def size(layer):
    return sum(parameter.value.size for parameter in layer.parameters())


@pytest.mark.parametrize(
    "saying",
    [
        f"gives a gate of {sigmoid(-4):.3f}, a sum of 0 gives {sigmoid(0)}, and a sum of 4 gives {sigmoid(4):.3f}",
        f"rubs out {1 - sigmoid(2):.0%} of the cell",
        f"$({math.log(0.5):.3f}) / ({math.log(0.9):.3f})$, or {half_life(0.9):.1f} steps",
        f"A gate of 0.99 has {half_life(0.99):.0f}.",
        f"its half-life of {half_life(sigmoid(1)):.1f} steps",
        f"the {sigmoid(3) ** 30:.0%} that a sum of 3 would",
        f"the slope of tanh is below {math.ceil(100 * (1 - math.tanh(3) ** 2)) / 100}",
        f"width of 32 has {size(RNN(16, 32, np.random.default_rng(0))):,} parameters",
        f"right {1 / 8:.1%} of the time, and has a loss of $\\ln 8 = {math.log(8):.2f}$",
        f"to {(0.5 + 1) / 2}, then {0.75 / 2}, then {(0.375 + 1) / 2}",
        f"only 1/{2 * 2**6} from the edge",
        f"or about {8**8 / 1e6:.0f} million",
        f"the grammar's {grammar.entropy():.3f} nats",
    ],
)
def test_the_lesson_says_what_the_arithmetic_gives(saying):
    assert saying in source_of(LESSON)


def test_each_1_added_to_the_sum_multiplies_the_half_life_by_what_the_lesson_says():
    factors = [half_life(sigmoid(z + 1)) / half_life(sigmoid(z)) for z in range(12)]
    low, high = math.floor(min(factors)), math.ceil(max(factors))
    assert f"multiplies the half-life by between {low} and {high}." in source_of(LESSON)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_gru_entered_for_the_project_succeeds_too(seed):
    rng = np.random.default_rng(seed)
    model = RecurrentModel(GRU, 17, 16, 32, rng, keep_bias=3).astype(np.float32)
    batches = (tasks.delayed_recall(32, 30, rng) for _ in range(200))
    train(lambda x, y: sequence_loss(model(x), y), batches, Adam(model.parameters(), 0.01), 200, clip=1, progress=False)
    inputs, targets = tasks.delayed_recall(500, 30, rng)
    assert sequence_accuracy(model.predict(inputs), targets) > 0.9


def test_the_learners_steps_and_counts_are_those_of_the_layers_that_the_project_trains():
    answers = {"np": np, "sigmoid": np.vectorize(sigmoid)}
    exec("\n".join(TASKS[name].solution for name in ("lstm-step", "gru-step", "gates-parameter-count")), answers)
    rng = np.random.default_rng(0)
    lstm, gru, xs = LSTM(10, 20, rng), GRU(10, 20, rng), rng.normal(size=(3, 4, 10))
    h = c = state = np.zeros((3, 20))
    for t in range(4):
        h, c = answers["lstm_step"](xs[:, t], h, c, *lstm.state().values())
        state = answers["gru_step"](xs[:, t], state, *gru.state().values())
    np.testing.assert_allclose(h, lstm.predict(xs)[:, -1])
    np.testing.assert_allclose(state, gru.predict(xs)[:, -1])
    assert (answers["lstm_parameters"], answers["gru_parameters"]) == (size(lstm), size(gru))
