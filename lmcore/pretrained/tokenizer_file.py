"""A byte-level BPE tokenizer, GPT-2's, SmolLM2's or our own, in Hugging Face's tokenizer.json."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lmcore.pretrained.hub import model_file
from lmcore.tokenizer import Tokenizer
from lmcore.tokenizer.splitting import WORDS, split_words

# GPT-2's rough cut: English contractions, letters, numbers, other signs, white space.
_GPT2_SPLIT = r"'(?:s|t|re|ve|m|ll|d)| ?[\p{L}]+| ?[\p{N}]+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"

# The file writes each byte as one visible character: itself where it is visible in Latin-1,
# and otherwise the next unused character from 256 up. That is why a space appears as "Ġ".
_VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_HIDDEN = [value for value in range(256) if value not in _VISIBLE]
_BYTE_OF = {chr(value): value for value in _VISIBLE} | {chr(256 + n): value for n, value in enumerate(_HIDDEN)}
_LETTER_OF = {value: letter for letter, value in _BYTE_OF.items()}

_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
_OUR_CUT = {"type": "Split", "pattern": {"Regex": WORDS.pattern}, "behavior": "Isolated", "invert": False}
_OUR_SPLITTER = {"type": "Sequence", "pretokenizers": [_OUR_CUT, _BYTE_LEVEL]}


def load_tokenizer(model: str | Path) -> Tokenizer:
    """The tokenizer of a model, named by its folder or as on the hub: "openai-community/gpt2"."""
    path = model_file(model, "tokenizer.json")
    try:
        file = json.loads(path.read_bytes())
        unsupported = _unsupported(file)
        if not unsupported:
            return Tokenizer(*_tables(file), split=_splitter(file["pre_tokenizer"]))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged or is not a tokenizer file ({type(error).__name__}: {error})") from error
    raise ValueError(f"{path} uses {', '.join(unsupported)}, which this tokenizer cannot follow")


def tokenizer_json(tokenizer: Tokenizer) -> bytes:
    """The file for one that `Tokenizer.train` made."""

    def spelt(token: bytes) -> str:
        return "".join(map(_LETTER_OF.__getitem__, token))

    plain = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    file = {
        "version": "1.0",
        "added_tokens": [{"id": i, "content": text, "special": True} | plain for text, i in tokenizer.specials.items()],
        "pre_tokenizer": _OUR_SPLITTER,
        "decoder": _BYTE_LEVEL,
        "model": {
            "type": "BPE",
            "vocab": {spelt(token): index for index, token in enumerate(tokenizer.tokens)},
            "merges": [f"{spelt(left)} {spelt(right)}" for left, right in tokenizer.merges],
        },
    }
    return f"{json.dumps(file, ensure_ascii=False)}\n".encode()


def _splitter(rules: dict[str, Any]) -> Callable[[str], list[str]]:
    if rules == _OUR_SPLITTER:
        return split_words
    import regex  # It knows Unicode's letters, but the rest of lmcore must import without it.

    anything = regex.compile(_GPT2_SPLIT)
    plain = re.compile(_GPT2_SPLIT.replace(r"\p{L}", "A-Za-z").replace(r"\p{N}", "0-9"), re.ASCII)  # Quicker.
    digits = regex.compile(r"\p{N}|\P{N}+")

    def gpt2(text: str) -> list[str]:
        return (plain if text.isascii() else anything).findall(text)

    if _after_digits(rules) is rules:
        return gpt2
    return lambda text: [word for part in digits.findall(text) for word in gpt2(part)]


def _after_digits(rules: dict[str, Any]) -> dict[str, Any]:
    """SmolLM2 first cuts round every digit. This is the rule after that, or all of them if there is no such cut."""
    match rules:
        case {"type": "Sequence", "pretokenizers": [{"type": "Digits", "individual_digits": True}, dict(rest)]}:
            return rest
    return rules


def _tables(file: dict[str, Any]) -> tuple[list[bytes], list[tuple[bytes, bytes]], dict[str, int]]:
    specials = {added["content"]: added["id"] for added in file.get("added_tokens", [])}
    by_id = {index: _bytes(token) for token, index in file["model"]["vocab"].items() if token not in specials}
    by_id |= {index: marker.encode() for marker, index in specials.items()}
    pairs = [merge.split(" ") if isinstance(merge, str) else merge for merge in file["model"]["merges"]]
    merges = [(_bytes(left), _bytes(right)) for left, right in pairs]
    return [by_id[index] for index in range(len(by_id))], merges, specials


def _bytes(token: str) -> bytes:
    return bytes(map(_BYTE_OF.__getitem__, token))


def _unsupported(file: dict[str, Any]) -> list[str]:
    """The settings that would make the file's ids differ from ours."""
    model, splitter = file["model"], _after_digits(file.get("pre_tokenizer") or {})
    finisher = (file.get("post_processor") or {}).get("type", "ByteLevel")
    adds_tokens = finisher != "ByteLevel" and len(file["post_processor"].get("single", [])) != 1
    model_settings = ("dropout", "continuing_subword_prefix", "end_of_word_suffix", "byte_fallback", "ignore_merges")
    found = {
        f"the model type {model.get('type')}": model.get("type", "BPE") != "BPE" or "merges" not in model,
        "a normalizer": file.get("normalizer"),
        f"the pre_tokenizer {splitter.get('type')}": splitter.get("type") != "ByteLevel"
        and file.get("pre_tokenizer") != _OUR_SPLITTER,
        "add_prefix_space": splitter.get("add_prefix_space"),
        "use_regex = false": not splitter.get("use_regex", True),
        f"the post_processor {finisher}": adds_tokens,
        **{setting: model.get(setting) for setting in model_settings},
        **{
            f"{setting} on an added token": any(added.get(setting) for added in file.get("added_tokens", []))
            for setting in ("lstrip", "rstrip", "single_word")
        },
    }
    return [setting for setting, used in found.items() if used]
