"""Each quick form gives what the plain Transformer does, whatever that is made of."""

import numpy as np
import pytest

from lmcore.functions import tanh
from lmcore.layers import Linear, Sequential
from lmcore.losses import cross_entropy
from lmcore.reading import Reader
from lmcore.speed import strips
from lmcore.speed.decoding import quickened
from lmcore.speed.layout import lay_out, side_by_side
from lmcore.transformer import Block, Config, Transformer

from gradients import holds

SETTINGS = [
    {},
    {"positions": "rotary", "norm": "rms", "activation": "swiglu", "bias": False, "key_heads": 2, "tied": False},
    {"positions": "sinusoidal", "activation": "exact_gelu", "key_heads": 1, "dropout": 0.5},
    {"positions": "rotary", "rotary_base": 50, "window": 3, "epsilon": np.float64(0.1)},
    {"residuals": False},
]


def build(rng, **settings):
    model = Transformer(Config(vocabulary=7, width=16, blocks=2, heads=4, context=9, **settings), rng)
    model.load({name: rng.normal(0, 0.5, value.shape) for name, value in model.state().items()})  # Biases too.
    return model


def assert_decodes_as_it_reads(model, within=1e-10):
    for texts in ([[1, 2, 3, 4]], [[1, 2, 3, 4], [5], [6, 0]]):
        predict = Reader(model, texts, 3)
        for token in range(3):
            plain = np.array([model.logits(text)[-1] for text in texts])
            np.testing.assert_allclose(predict(texts), plain, atol=within, strict=True)
            texts = [[*text, token] for text in texts]


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize(("dtype", "within"), [(np.float64, 1e-10), (np.float32, 1e-4)])
def test_every_configuration(settings, dtype, within, rng):
    assert_decodes_as_it_reads(build(rng, **settings).astype(dtype), within)


@pytest.mark.parametrize("settings", SETTINGS[:3])
def test_weights_in_one_block_give_the_same_until_and_after_one_is_moved(settings, rng):
    model = build(rng, **settings).astype(np.float32)
    state, expected = model.state(), model.logits([1, 2, 3])
    lay_out(model.tensors().values())
    for name, tensor in model.tensors().items():
        tensor.value[...] = state[name]
    np.testing.assert_allclose(model.logits([1, 2, 3]), expected, atol=1e-4)
    layer = model.blocks[0].attention
    q, k, v = (part.weights.value for part in (layer.queries, layer.keys, layer.values))
    assert (side_by_side([q, k, v]) == np.hstack([q, k, v])).all() and side_by_side([q, v, k]) is None
    assert_decodes_as_it_reads(model, 1e-4)
    layer.values.weights.value *= 2
    assert_decodes_as_it_reads(model, 1e-4)
    layer.keys.weights.value = k * 2
    assert_decodes_as_it_reads(model, 1e-4)


class Doubled(Linear):
    def __call__(self, x):
        return super().__call__(x) * 2


class Bent(Block):
    def __call__(self, x, cache=None):
        return tanh(super().__call__(x, cache))


@pytest.mark.parametrize(
    "change",
    [
        lambda block, rng: setattr(block.attention, "values", Doubled(16, 16, rng)),
        lambda block, rng: setattr(block.feed_forward, "bend", tanh),
        lambda block, rng: setattr(block, "feed_forward", Sequential(Linear(16, 16, rng), tanh)),
        lambda block, rng: setattr(block, "attention_norm", lambda x: x * 3),
        lambda block, rng: setattr(block, "attention", lambda x, cache: x * 0),
        lambda block, rng: setattr(block, "dropout", tanh),
        lambda block, rng: setattr(block, "__class__", Bent),
    ],
)
def test_a_part_of_the_learners_own_is_what_runs(change, rng):
    model = build(rng)
    before = model.logits([1, 2])
    change(model.blocks[1], rng)
    assert not np.allclose(model.logits([1, 2]), before)
    assert_decodes_as_it_reads(model)


def test_the_usual_blocks_are_bypassed_and_the_model_is_left_alone(rng, monkeypatch):
    model = build(rng)
    expected, twin = model.logits([1, 2]), quickened(model)
    monkeypatch.delattr(Block, "__call__")
    np.testing.assert_allclose(twin.predict([[1, 2]], model.new_cache())[0], expected, atol=1e-10)
    assert [type(block) for block in model.blocks] == [Block, Block]


@pytest.mark.parametrize("settings", [*SETTINGS, {"causal": False}])
@pytest.mark.parametrize("strip", [1, 4, 64])
def test_attention_in_strips_gives_the_plain_loss_and_gradients(settings, strip, monkeypatch):
    monkeypatch.setattr(strips, "STRIP", strip)
    ids = np.random.default_rng(1).integers(7, size=(2, 10))

    def results(twin_of):
        model = build(np.random.default_rng(0), **settings)  # Afresh, for the same dropout.
        loss = cross_entropy(twin_of(model)(ids[:, :-1]), ids[:, 1:])
        loss.backward()
        return np.concatenate([[float(loss)], *(each.gradient.ravel() for each in model.parameters())])

    np.testing.assert_allclose(results(strips.in_strips), results(lambda model: model), atol=1e-10)


def test_the_strips_rule_holds_to_finite_differences(monkeypatch):
    monkeypatch.setattr(strips, "STRIP", 2)
    holds(strips.causal_attention, (3, 2, 5, 3))
