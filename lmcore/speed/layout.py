"""Where a real model's weights lie in memory. This is for speed alone, and is not course reading.

Writing a token is mostly fetching weights. That is quickest from one long block of memory, in few products, with each
matrix's longer side unbroken.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import as_strided

from lmcore.arrays import Floats
from lmcore.tensor import Tensor

_LINE = 64  # Bytes that a processor fetches at once.


def lay_out(tensors: Iterable[Tensor]) -> None:
    """Give each a blank float32 value of its shape, in one block. The matrices come first, end to end, in order."""
    tensors = sorted(tensors, key=lambda tensor: tensor.ndim != 2)
    block = np.empty(sum(tensor.value.size for tensor in tensors) + _LINE, np.float32)
    start = -block.ctypes.data % _LINE // block.itemsize
    for tensor in tensors:
        tall = tensor.ndim == 2 and tensor.shape[0] >= tensor.shape[1]
        tensor.value = block[start : start + tensor.value.size].reshape(tensor.shape, order="F" if tall else "C")
        start += tensor.value.size


def side_by_side(matrices: Sequence[Floats]) -> Floats | None:
    """`np.hstack(matrices)` with no copy, if they still lie as `lay_out` left them. Training, for one, moves them."""
    first = matrices[0]
    if first.base is None or not all(each.base is first.base and each.flags.f_contiguous for each in matrices):
        return None
    for left, right in pairwise(matrices):
        if (left.ctypes.data + left.nbytes, len(left), left.dtype) != (right.ctypes.data, len(right), right.dtype):
            return None
    columns = sum(each.shape[1] for each in matrices)
    return as_strided(first, (len(first), columns), (first.itemsize, first.itemsize * len(first)), writeable=False)
