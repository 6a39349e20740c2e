"""Reading a safetensors file with NumPy alone, so that a browser's Python can read one too.

The file is the length of its header in 8 bytes, the header, and then each array's bytes. The header is JSON, and
gives each array's type, shape and place.
"""

import json
import math
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lmcore.arrays import Floats

_FLOATS = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}  # NumPy has no bfloat16.


class _Entry(NamedTuple):
    start: int  # In bytes, from the end of the header.
    end: int
    dtype: str
    shape: tuple[int, ...]


class SafetensorsFile:
    """Opening one reads only its header. An array takes memory only once it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._read_header()
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"{path} is damaged or cut short ({error})") from error
        self.names = list(self._entries)

    def read(self, name: str) -> Floats:
        """In the type that it is stored in, except that bfloat16 becomes float32."""
        entry = self._entries[name]
        if entry.dtype not in _FLOATS:
            raise ValueError(f"{self.path} is damaged or quantised: its {name} is {entry.dtype}, and not a float")
        array = np.empty(entry.shape, _FLOATS[entry.dtype])
        with self.path.open("rb") as file:
            file.seek(self._arrays_start + entry.start)
            file.readinto(array.reshape(-1).data)
        if entry.dtype == "BF16":  # It is the upper half of a float32.
            return np.left_shift(array, 16, dtype=np.uint32).view(np.float32)
        return array

    def _read_header(self) -> None:
        with self.path.open("rb") as file:
            size, length = os.fstat(file.fileno()).st_size, int.from_bytes(file.read(8), "little")
            self._arrays_start = 8 + length
            if self._arrays_start > size:
                raise ValueError("it ends inside its header")
            header = json.loads(file.read(length))
        self.metadata: dict[str, str] = header.pop("__metadata__", {})
        self._entries = {name: _entry(**described) for name, described in header.items()}
        places = sorted(self._entries.values())
        if [*(each.start for each in places), size - self._arrays_start] != [0, *(each.end for each in places)]:
            raise ValueError("its arrays do not fill it")


def _entry(dtype: str, shape: list[int], data_offsets: list[int]) -> _Entry:
    start, end = data_offsets
    if not all(isinstance(number, int) and number >= 0 for number in (start, end, *shape)):
        raise ValueError("a size is not a whole number")
    if dtype in _FLOATS and math.prod(shape) * np.dtype(_FLOATS[dtype]).itemsize != end - start:
        raise ValueError("an array's shape does not match its length")
    return _Entry(start, end, dtype, tuple(shape))
