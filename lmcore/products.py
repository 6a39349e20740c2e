"""`times(a, b)` is `a @ b`. This is for speed alone, and is not course reading.

In a browser NumPy has no BLAS, the library that multiplies matrices quickly. Its own loop walks down the columns of
`b`, which is several times slower than `einsum` once `b` outgrows the processor's nearest cache.
"""

import operator
import sys
from collections.abc import Callable

import numpy as np

from lmcore.arrays import Floats


def without_blas(a: Floats, b: Floats) -> Floats:
    return np.einsum("...k,kj->...j", a, b) if b.ndim == 2 and min(b.shape) >= 64 else a @ b


times: Callable[[Floats, Floats], Floats] = without_blas if sys.platform == "emscripten" else operator.matmul
