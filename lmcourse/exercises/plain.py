"""What an answer returned, reduced to JSON so that it can be stored, sent and compared.

Arrays and generators become lists. A tuple compares as a list too, so any of them is a right way
to answer, but it is shown as a tuple. What JSON lacks is a one-key object: {"tuple": [...]},
{"float": "inf"}, {"bytes": "e19e"}, {"set": [...]}, {"dict": [[key, value], ...]} or {"object": "TypeName"}.
"""

import json
import math
import numbers
from collections.abc import Iterator, KeysView, Mapping, Sequence, ValuesView
from collections.abc import Set as AbstractSet
from decimal import Decimal
from typing import Any

import numpy as np

Plain = Any

MAX_ITEMS = 100_000
_MAX_DEPTH = 20
_RELATIVE_TOLERANCE = 1e-6  # Room for float32 and for another order of operations.


class TooLarge(ValueError):
    def __init__(self) -> None:
        super().__init__(f"the result holds more than {MAX_ITEMS:,} items, or is nested too deeply")


def to_plain(value: object) -> Plain:
    room = MAX_ITEMS

    def convert(item: Any, depth: int) -> Plain:
        nonlocal room
        room -= len(item) + 1 if isinstance(item, str | bytes | bytearray) else 1
        if room < 0 or depth > _MAX_DEPTH or (isinstance(item, np.ndarray) and item.size > room):
            raise TooLarge
        if isinstance(item, np.ndarray | np.generic):
            item = item.tolist()
        if item is None or isinstance(item, bool | str):
            return item
        if isinstance(item, int) and abs(item) < 2**63:
            return item
        if isinstance(item, numbers.Real | Decimal):
            return float(item) if math.isfinite(item) else {"float": repr(float(item))}
        if isinstance(item, bytes | bytearray):
            return {"bytes": item.hex()}
        if isinstance(item, Mapping):
            pairs = [[convert(key, depth + 1), convert(entry, depth + 1)] for key, entry in item.items()]
            return {"dict": sorted(pairs, key=lambda pair: json.dumps(pair[0]))}
        if isinstance(item, Sequence | Iterator | KeysView | ValuesView):
            entries = [convert(entry, depth + 1) for entry in item]
            return {"tuple": entries} if isinstance(item, tuple) else entries
        if isinstance(item, AbstractSet):
            return {"set": sorted((convert(entry, depth + 1) for entry in item), key=json.dumps)}
        return {"object": type(item).__name__}

    return convert(value, 0)


def as_list(value: Plain) -> Plain:
    """A tuple as a list, and anything else as it is."""
    return value["tuple"] if isinstance(value, dict) and "tuple" in value else value


def leaves(value: Plain) -> Iterator[Plain]:
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def close(expected: Plain, got: Plain, tolerance: float) -> bool:
    """Whether two plain values have the same shape and, within `tolerance`, the same numbers."""
    expected, got = as_list(expected), as_list(got)
    if isinstance(expected, int | float):
        slack = _RELATIVE_TOLERANCE * abs(expected) if isinstance(expected, float) else 0
        return isinstance(got, int | float) and expected - tolerance - slack <= got <= expected + tolerance + slack
    if isinstance(expected, list):
        same_length = isinstance(got, list) and len(got) == len(expected)
        return same_length and all(close(*pair, tolerance) for pair in zip(expected, got, strict=True))
    if isinstance(expected, dict):
        same_keys = isinstance(got, dict) and got.keys() == expected.keys()
        return same_keys and all(close(expected[key], got[key], tolerance) for key in expected)
    return bool(expected == got)


def form_of(value: Plain) -> Plain:
    """What kind of thing it is, with nothing of its value: "a number", or ["a number", "text"]."""
    if isinstance(value := as_list(value), list):
        return [form_of(item) for item in value]
    return "a number" if isinstance(value, int | float) else "text" if isinstance(value, str) else "something else"


def rounded(value: Plain, decimals: int = 10) -> Plain:
    """Without the last digits, which differ from one processor to another."""
    if isinstance(value, float):
        return round(float(f"{value:.9g}"), decimals) + 0.0
    if isinstance(value, list):
        return [rounded(item, decimals) for item in value]
    if isinstance(value, dict):
        return {key: rounded(item, decimals) for key, item in value.items()}
    return value


def show(value: Plain, digits: int = 4) -> str:
    """Much as Python would print it, cut short if it is long."""
    text = _python(value, digits)
    return text if len(text) <= 400 else text[:400] + " …"


def _python(value: Plain, digits: int) -> str:
    match value:
        case float():
            return repr(float(f"{value:.{digits}g}"))
        case list():
            return "[" + ", ".join(_python(item, digits) for item in value) + "]"
        case {"tuple": list(items)}:
            return f"({_python(items, digits)[1:-1]}{',' if len(items) == 1 else ''})"
        case {"float": str(name)}:
            return name
        case {"bytes": str(pairs)} if len(pairs) % 2 == 0 and set(pairs) <= set("0123456789abcdef"):
            return repr(bytes.fromhex(pairs))
        case {"set": list(items)}:
            return "{" + _python(items, digits)[1:-1] + "}" if items else "set()"
        case {"dict": list(pairs)} if all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
            return "{" + ", ".join(f"{_python(key, digits)}: {_python(item, digits)}" for key, item in pairs) + "}"
        case {"object": "ellipsis"}:
            return "..."
        case {"object": str(name)}:
            return f"an object of type {name}"
    return repr(value)
