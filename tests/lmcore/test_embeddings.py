"""Embeddings, the ways of looking at them, and joining Tensors."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from sklearn.decomposition import PCA

from lmcore.embeddings import Embedding, cosine_similarity, principal_components
from lmcore.joining import concatenate, pad, stack
from lmcore.tensor import Tensor

from gradients import assert_same, holds, same_as_torch


@pytest.mark.parametrize("dtype", [np.int64, np.uint8])
def test_a_tied_table_agrees_with_pytorch_when_ids_repeat(dtype, rng, torch):
    ours, theirs, ids = Embedding(200, 3, rng), torch.nn.Embedding(200, 3), [[4, 199, 4], [4, 0, 199]]
    same_as_torch(
        lambda: ours.unembed(ours(np.array(ids, dtype))),
        lambda: theirs(torch.tensor(ids)) @ theirs.weight.T,
        parameters=(ours.parameters(), theirs.parameters()),
        layout=np.asarray,
    )


@pytest.mark.parametrize(("ids", "message"), [([5], "no id 5"), ([0, -1], "no id -1"), ([1.0], "integers")])
def test_an_id_that_is_not_a_row_is_refused(ids, message, rng):
    with pytest.raises(ValueError, match=message):
        Embedding(5, 2, rng)(ids)


def test_cosine_similarity_agrees_with_pytorch(rng, torch):
    a, b = rng.normal(size=(4, 1, 3)), np.vstack([rng.normal(size=(2, 3)), np.zeros(3)])
    assert_same(cosine_similarity(a, b), torch.cosine_similarity(torch.tensor(a), torch.tensor(b), dim=-1))


def test_principal_components_agree_with_scikit_learn(rng):
    rows = rng.normal(size=(40, 5)) @ rng.normal(size=(5, 5)) + 9
    (directions, shares), theirs = principal_components(rows, 2), PCA(2).fit(rows)
    np.testing.assert_allclose(directions, theirs.components_.T)
    np.testing.assert_allclose(shares, theirs.explained_variance_ratio_)


@given(arrays.array_shapes(max_dims=3, max_side=3), st.data())
def test_joining_agrees_with_finite_differences(shape, data):
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    longer = tuple(size + (index == axis % len(shape)) for index, size in enumerate(shape))
    holds(lambda a, b: concatenate([a, b, a], axis), shape, longer)
    holds(lambda a, b: stack([a, b, a], axis), shape, shape)
    holds(lambda a: pad(a, [(index, 1) for index in range(len(shape))]), shape)


@pytest.mark.parametrize("join", [concatenate, stack])
def test_parts_that_do_not_fit_are_named(join):
    with pytest.raises(ValueError, match=r"\(2, 3\), \(4, 3\)"):
        join([np.ones((2, 3)), np.ones((4, 3))])


@pytest.mark.parametrize("join", [concatenate, stack])
def test_a_constant_that_is_joined_takes_the_dtype_of_the_tensors(join):
    narrow, wide = Tensor(np.ones(1, np.float32)), Tensor([1.0])
    assert join([narrow, [0.0]]).value.dtype == join([np.zeros(1), narrow, [1]]).value.dtype == np.float32
    assert join([narrow, [0.1], wide]).value.ravel().tolist() == [1, 0.1, 1]
