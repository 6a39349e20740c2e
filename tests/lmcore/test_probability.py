import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pytest import approx

from lmcore import functions, losses
from lmcore.probability import bits_per_byte, cross_entropy, log_softmax, perplexity, softmax, surprises

from support import peer

CAME = [0.5, 0.25, 0.5, 0.125]


def test_worked_surprises():
    assert surprises(CAME) == approx([0.693, 1.386, 0.693, 2.079], abs=5e-4)
    assert surprises(CAME).sum() == approx(4.852, abs=5e-4)
    assert surprises(CAME) / math.log(2) == approx([1, 2, 1, 3])
    assert cross_entropy(CAME) == approx(1.213, abs=5e-4)
    assert bits_per_byte(CAME, "the cat sat") == approx(7 / 11)
    assert bits_per_byte([0.5], "ខ្មែរ") == approx(1 / 15)


def test_worked_perplexities():
    assert perplexity(CAME) == approx(3.36, abs=5e-3)
    assert (cross_entropy([0.25] * 4), perplexity([0.25] * 4)) == approx((1.386, 4), abs=5e-4)
    assert perplexity([0.9] * 4) == approx(1.11, abs=5e-3)
    assert math.log2(perplexity([1 / 27])) == approx(4.75, abs=5e-3)
    assert perplexity(np.exp([-1, -1, -1, -3])) == approx(4.48, abs=5e-3)


@pytest.mark.filterwarnings("error")
def test_extremes_are_quiet_and_right():
    assert perplexity([1, 1 / 3, 0, 1]) == math.inf
    assert perplexity([1e-5] * 10_000) == approx(1e5)
    assert softmax([1000, 1000, -math.inf]).tolist() == [0.5, 0.5, 0]
    assert log_softmax([0, -2000]).tolist() == [0, -2000]


@pytest.mark.parametrize("bad", [[], [1.5], [-0.1], [math.nan]])
def test_what_is_not_a_probability_is_refused(bad):
    with pytest.raises(ValueError, match=r"no tokens|between 0 and 1"):
        perplexity(bad)


@pytest.mark.parametrize("bad", [[], [1, math.nan], [math.inf, 0], [-math.inf] * 2])
def test_logits_without_a_distribution_are_refused(bad):
    with pytest.raises(ValueError, match="logit"):
        softmax(bad)


def test_softmax_keeps_its_input_and_its_dtype():
    logits = np.float32([[1, 2], [3, 5]])
    assert softmax(logits).dtype == log_softmax(logits).dtype == np.float32
    assert logits.tolist() == [[1, 2], [3, 5]]


def test_softmax_agrees_with_pytorch():
    torch = peer("torch")

    @given(arrays(float, array_shapes(max_dims=3), elements=st.floats(-500, 500)), st.sampled_from([0, -1]))
    def agrees(logits, axis):
        np.testing.assert_allclose(softmax(logits, axis), torch.tensor(logits).softmax(axis), atol=1e-12)
        np.testing.assert_allclose(log_softmax(logits, axis), torch.tensor(logits).log_softmax(axis), atol=1e-10)

    agrees()


@pytest.mark.parametrize(
    "function", [softmax, log_softmax, functions.softmax, lambda logits: losses.cross_entropy(logits, [0, 0])]
)
def test_every_softmax_refuses_a_row_that_is_all_minus_infinity(function):
    with pytest.raises(ValueError, match="every logit is -inf"):
        function([[0.0, -math.inf], [-math.inf, -math.inf]])
