"""Filling the `<<slots>>` in a by-hand exercise's words with one set of its numbers."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

SCOPE = {"np": np, "math": math}

_SLOT = re.compile(r"<<(.+?)(?::(\(\)|words|[+,]?(?:\.\d+f)?))?>>")
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"


def fill(template: str, numbers: Mapping[str, Any]) -> str:
    def written(slot: re.Match[str]) -> str:
        value = eval(slot[1], {**SCOPE, **numbers})
        if isinstance(value, str):
            return value
        before = template[: slot.start()].replace("$$", "$")
        in_prose = not (before.count("$") % 2 or before.count("`") % 2)
        return _number(value, slot[2] or "").replace("-", "−" if in_prose else "-")

    return _SLOT.sub(written, template)


def _number(value: float, form: str) -> str:
    value = round(float(value), 9) + 0.0  # Not 0.30000000000000004, and not −0.
    if form == "words" and value in range(len(words := _WORDS.split())):
        return words[int(value)]
    if form.endswith("f"):
        return format(value, form)
    text = format(value, f"{form if form in ('+', ',') else ''}.9f").rstrip("0").rstrip(".")
    return f"({text})" if form == "()" and value < 0 else text
