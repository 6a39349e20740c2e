from itertools import islice, repeat

import numpy as np
import pytest
from pytest import approx

from lmcore.data import digits, points
from lmcore.layers import Linear
from lmcore.losses import cross_entropy, mean_squared_error
from lmcore.optimisers import SGD
from lmcore.tensor import Tensor
from lmcore.training import Diverged, minibatches, train

pytestmark = pytest.mark.filterwarnings("error")


def on_a_bowl(rate, steps, start=1.0, power=2, **options):
    weight = Tensor(start)
    return weight, lambda: train(lambda: weight**power, repeat(()), SGD([weight], rate), steps, **options)


def test_training_finds_the_least_squares_line():
    rng = np.random.default_rng(0)
    x, y, model = rng.normal(size=(40, 2)), rng.normal(size=(40, 1)), Linear(2, 1, rng)
    batches, optimiser = minibatches(x, y, size=40, rng=rng), SGD(model.parameters(), 0.3)
    train(lambda x, y: mean_squared_error(model(x), y), batches, optimiser, 100)
    best = np.linalg.lstsq(np.c_[x, np.ones(40)], y)[0]
    assert np.r_[model.weights.value.ravel(), model.bias.value] == approx(best.ravel())


def test_the_schedule_the_clip_and_the_watcher_each_act():
    assert on_a_bowl(0.1, 3)[1]() == approx([1, 0.8**2, 0.8**4])
    assert on_a_bowl(9, 3, schedule=lambda step: [0.25, 0.5, 0][step])[1]() == approx([1, 0.25, 0])
    assert on_a_bowl(0.1, 3, clip=1)[1]() == approx([1, 0.9**2, 0.8**2])
    weight, go = on_a_bowl(0.1, 50, watch=lambda done: done == 2)
    assert (len(go()), float(weight)) == (2, approx(0.64))


def test_the_bar_shows_progress_and_rubs_itself_out(capsys):
    on_a_bowl(0.1, 7)[1]()
    shown = capsys.readouterr()
    assert "0/7" in shown.out and "\n" not in shown.out and not shown.out.split("\r")[-2].strip() and not shown.err
    on_a_bowl(0.1, 7, progress=False)[1]()
    assert capsys.readouterr().out == ""


def test_a_nan_stops_training_at_its_step_with_advice_and_spares_the_weights():
    weight = Tensor(1.0)
    with pytest.raises(Diverged, match=r"loss is NaN at step 2\..*learning rate below 0\.1.*clip") as raised:
        train(lambda x: weight * x, [[1], [1], [np.nan], [1]], SGD([weight], 0.1), 4)
    assert (raised.value.step, raised.value.losses, float(weight)) == (2, approx([1, 0.9]), approx(0.8))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rate": 50.5}, "gradient is infinite at step 77"),  # w grows 100 times a step, and (2w) ** 2 passes 1.8e308.
        ({"rate": 0.1, "start": np.nan}, "NaN at step 0, before any weight has moved"),
        ({"rate": 0.1, "start": 0.0, "power": 0.5}, "gradient is infinite at step 0"),
    ],
)
def test_other_ways_to_diverge(settings, message):
    with pytest.raises(Diverged, match=message):
        on_a_bowl(steps=500, **settings)[1]()


def test_logits_that_overflow_downwards_are_a_divergence_too():
    weight = Tensor([1.0, 2.0])
    with pytest.raises(Diverged, match="every logit of a row is -inf at step 1"):
        train(lambda x: cross_entropy(weight * x, 0), [[1], [-np.inf]], SGD([weight], 0.1), 2)


def test_too_few_batches_is_an_error():
    weight = Tensor(1.0)
    with pytest.raises(ValueError, match="after 1 of 2"):
        train(lambda: weight * 2, [()], SGD([weight], 0.1), 2)


def test_an_epoch_keeps_rows_together_repeats_none_and_is_shuffled_anew():
    batches = list(islice(minibatches(np.arange(11), -np.arange(11), size=3, rng=np.random.default_rng(0)), 30))
    assert all(len(x) == 3 and (x == -y).all() for x, y in batches)
    epochs = np.reshape([x for x, _ in batches], (10, 9))
    assert all(len(set(epoch)) == 9 for epoch in epochs)
    assert len(np.unique(epochs, axis=0)) == 10 and set(epochs.flat) == set(range(11))


@pytest.mark.parametrize(
    ("lengths", "size", "cause"), [((4, 3), 2, r"\(4,\) and \(3,\)"), ((4,), 5, "all 4"), ((4,), 0, "not 0")]
)
def test_minibatches_refuse_at_once(lengths, size, cause):
    with pytest.raises(ValueError, match=cause):
        minibatches(*map(np.zeros, lengths), size=size, rng=np.random.default_rng(0))


def test_the_digits_split_evenly_and_share_no_image():
    everything = digits.load()
    assert everything.inputs.shape == (1797, 64) and (everything.inputs.min(), everything.inputs.max()) == (0, 1)
    label_of = {image.tobytes(): label for image, label in zip(*everything, strict=True)}
    few, many = digits.split(100, 1697, rng=np.random.default_rng(0))
    assert np.bincount(few.labels).tolist() == [10] * 10
    assert {image.tobytes(): label for part in (few, many) for image, label in zip(*part, strict=True)} == label_of
    everything.inputs[:] = 0
    assert digits.load().inputs.any()
    with pytest.raises(ValueError, match="1,797"):
        digits.split(1000, 800, rng=np.random.default_rng(0))


def test_the_moons_are_half_circles_and_xor_is_xor():
    places, labels = points.moons(200, np.random.default_rng(0), noise=0)
    for label, centre, side in ((0, [-0.5, -0.25], 1), (1, [0.5, 0.25], -1)):
        offsets = places[labels == label] - centre
        assert np.linalg.norm(offsets, axis=1) == approx(np.ones(100)) and (side * offsets[:, 1] >= 0).all()
    assert [int(a) ^ int(b) for a, b in points.xor()[0]] == points.xor()[1].tolist()
