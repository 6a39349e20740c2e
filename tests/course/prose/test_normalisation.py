"""What chapter 5 says that no cell, figure or worked case already holds."""

import math

import numpy as np
import pytest

from lmcore.norms import RMSNorm

from support import lesson_code, source_of

LESSON = "05-normalisation/normalisation"
SUMS = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) @ [3, 4]


@pytest.mark.parametrize(
    "saying",
    [
        "equally likely to be {}, {}, {} or {}".format(*SUMS),
        f"falls from {np.mean(SUMS**2):g} to {np.mean(np.maximum(SUMS, 0) ** 2):g}",
        f"0.8^{{30}} = {0.8**30:.4f}",
        f"1.2^{{30}} = {1.2**30:.0f}",
        f"\\sqrt{{16}} = {0.05 * math.sqrt(32 / 2):g}",
        f"their likeness is {np.mean(np.mean([[3, 1], [3, -1]], axis=0) ** 2) / np.mean(np.square([3, 1])):.0%}",
        f"1.1^3 = {1.1**3:g}",
        f"\\sqrt{{3^{{14}}}} = {math.sqrt(3**14):g}",
    ],
)
def test_the_lesson_says_what_the_arithmetic_gives(saying):
    assert saying in source_of(LESSON).replace("−", "-")


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_pre_norm_trains_with_rms_norm_too(seed):
    cells, namespace = lesson_code(LESSON), {}
    exec(cells[0].replace("SEED = 0", f"SEED = {seed}"), namespace)
    exec(next(cell for cell in cells if "def deep_network" in cell).replace("LayerNorm", "RMSNorm"), namespace)
    model = namespace["deep_network"]("pre-norm")
    assert isinstance(model.steps[-2], RMSNorm) and namespace["fit"](model)[1] > 0.92
