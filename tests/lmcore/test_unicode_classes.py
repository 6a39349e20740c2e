import unicodedata

import numpy as np
import pytest
import regex

from lmcore.pretrained.tokenizer_file import _GPT2_SPLIT
from lmcore.tokenizer.unicode_classes import spelt_out

KNOWN = [letter for letter in map(chr, range(0x110000)) if unicodedata.category(letter) not in ("Cn", "Co")]


@pytest.mark.parametrize("pattern", [_GPT2_SPLIT, r"[\p{N}]|[^\p{N}]+"])
def test_it_cuts_as_the_regex_library_does_around_every_character_that_python_knows(pattern):
    neighbours = np.random.default_rng(0).choice(["", " ", "  ", "a", "1", "!", "'s", "\n"], len(KNOWN))
    text = "".join(f"{letter}{after}" for letter, after in zip(KNOWN, neighbours, strict=True))
    text += "".join(f"{before}{chr(code)} x" for code in range(0x3100) if chr(code).isspace() for before in "a1! ")
    assert spelt_out(pattern).findall(text) == regex.findall(pattern, text)
