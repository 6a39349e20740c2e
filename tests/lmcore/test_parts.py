"""What a layer counts as its own, however it keeps it, and which gradients an optimiser applies."""

import copy
from collections import OrderedDict, namedtuple

import numpy as np
import pytest
from pytest import approx

from lmcore.functions import relu
from lmcore.layers import Dropout, Layer, Linear, Sequential
from lmcore.norms import BatchNorm
from lmcore.optimisers import SGD, Adam, AdamW, RMSProp, clip_gradients
from lmcore.tensor import Tensor, no_gradients
from lmcore.training import train

X = np.array([[1.0, -2.0], [0.5, 3.0], [2.0, 1.0]])
Pair = namedtuple("Pair", "first second")
KEEPERS = {
    "dict": (lambda a, b: {"in": a, "out": b}, lambda kept: kept.values(), "kept.in.weights"),
    "ordered": (lambda a, b: OrderedDict({3: a, 7: b}), lambda kept: kept.values(), "kept.3.weights"),
    "named tuple": (Pair, list, "kept.0.weights"),
    "nested": (lambda a, b: [{"x": (a, b)}], lambda kept: kept[0]["x"], "kept.0.x.0.weights"),
}


@pytest.mark.parametrize("keeper", KEEPERS)
def test_layers_in_any_container_are_trained_saved_converted_and_evaluated_as_in_a_sequential(keeper):
    keep, parts, first_name = KEEPERS[keeper]

    def two():
        rng = np.random.default_rng(0)
        return Linear(2, 3, rng), Sequential(BatchNorm(3), Dropout(0.5, rng), Linear(3, 1, rng))

    class Kept(Layer):
        def __init__(self):
            self.kept = keep(*two())

        def __call__(self, x):
            return Sequential(*parts(self.kept))(x)

    ours, plain = Kept(), Sequential(*two())
    for model in (ours, plain):
        train(lambda model=model: (model(X) ** 2).mean(), [()] * 3, SGD(model.parameters(), 0.1), 3, progress=False)
    assert (ours.predict(X) == plain.predict(X)).all() and next(iter(ours.state())) == first_name
    (fresh := Kept()).load(ours.state())
    assert (fresh.predict(X) == plain.predict(X)).all() and len(ours.state()) == len(plain.state()) == 8
    assert fresh.astype(np.float32).predict(X).dtype == np.float32


class Watchful(Layer):
    """Keeps all that passes through it."""

    def __init__(self, rng):
        self.first, self.drop, self.scale = Linear(2, 2, rng), Dropout(0, rng), Tensor(np.ones(2)) * 0.1
        self.hidden, self.history, self.by_name = None, [], {}

    def __call__(self, x):
        self.given = self.drop(x)
        self.hidden = relu(self.first(self.given))
        self.history.append(self.hidden * 2)
        self.by_name["output"] = self.hidden * self.scale
        return self.by_name["output"]


def call_without_gradients(model, x):
    with no_gradients():
        return model(x)


@pytest.mark.parametrize("run", [Watchful.__call__, Watchful.predict, call_without_gradients])
@pytest.mark.parametrize("given", [np.array, Tensor])
def test_an_activation_is_not_a_parameter_and_a_scaled_start_is(run, given, rng):
    model = Watchful(rng)
    run(model, given(X))
    assert list(model.state()) == ["first.weights", "first.bias", "scale"]
    assert model.parameters() == [model.first.weights, model.first.bias, model.scale]
    assert len(Sequential(model).parameters()) == len(copy.deepcopy(model).parameters()) == 3
    Watchful(rng).load(model.state())


def test_a_parameter_may_be_added_or_replaced_later(rng):
    layer = Linear(2, 2, rng)
    layer.weights, layer.extra = layer.weights * 0.5, Tensor([1.0])
    layer.other = Linear(1, 1, rng, bias=False)
    layer.other(layer.extra)  # Another layer's input, such as a learned prompt.
    assert list(layer.state()) == ["weights", "bias", "extra", "other.weights"]


def test_a_layer_may_point_back_at_its_owner(rng):
    model = Sequential(Linear(2, 2, rng))
    model.steps[0].owner = {"model": model}
    assert list(model.state()) == ["steps.0.weights", "steps.0.bias"] and model.predict(X).shape == (3, 2)


def test_two_keys_that_spell_one_name_are_refused_and_not_merged():
    layer = Layer()
    layer.kept = {1: Tensor(1.0), "1": Tensor(2.0)}
    with pytest.raises(ValueError, match=r"both be saved as kept\.1"):
        layer.parameters()


def two_losses():
    a, b = Tensor([1.0]), Tensor([1.0])
    (b * 5).sum().backward()
    (a * 1).sum().backward()
    return a, b


@pytest.mark.parametrize("kind", [SGD, RMSProp, Adam, AdamW])
def test_a_gradient_from_an_earlier_loss_is_never_applied(kind):
    a, b = two_losses()
    optimiser = kind([a, b], 1, weight_decay=0.1)
    optimiser.step()
    assert float(a) < 1 and float(b) == 1 and optimiser.memories[1] == {}
    with pytest.raises(ValueError, match="no parameter has a gradient"):
        optimiser.step()


def test_clipping_neither_counts_nor_revives_an_earlier_gradient():
    a, b = two_losses()
    assert clip_gradients([a, b], 0.5) == 1
    (b * 4).sum().backward()  # Now the gradient that was clipped is the old one.
    SGD([a, b], 1).step()
    assert (float(a), float(b)) == (1, -3)


def test_a_gradient_that_is_set_by_hand_counts_and_leaves_the_others_as_they_were():
    a, b = two_losses()
    a.gradient *= 2
    SGD([a, b], 1).step()
    assert (float(a), float(b)) == (-1, 1)
    a, b = two_losses()
    b.gradient = np.array([0.25])
    SGD([a, b], 1).step()
    assert (float(a), float(b)) == (0, 0.75)


def test_each_of_two_models_steps_on_its_own_latest_loss():
    a, b = two_losses()
    for tensor in (a, b):
        SGD([tensor], 0.1).step()
    assert [float(a), float(b)] == approx([0.9, 0.5])
