"""A byte-level BPE tokenizer, GPT-2's, SmolLM2's or our own, in Hugging Face's tokenizer.json."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lmcore.pretrained.settings import Known, any_value, require_known
from lmcore.pretrained.tokenizer_config import Token, TokenizerConfig, read_tokenizer_config, tokenizer_folder
from lmcore.tokenizer import Tokenizer
from lmcore.tokenizer.splitting import WORDS, split_words
from lmcore.tokenizer.unicode_classes import unicode_pattern

# GPT-2's rough cut: English contractions, letters, numbers, other signs, white space.
_GPT2_SPLIT = r"'(?:s|t|re|ve|m|ll|d)| ?[\p{L}]+| ?[\p{N}]+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"

# The file writes each byte as one visible character: itself where it is visible in Latin-1,
# and otherwise the next unused character from 256 up. That is why a space appears as "Ġ".
_VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_HIDDEN = [value for value in range(256) if value not in _VISIBLE]
_BYTE_OF = {chr(value): value for value in _VISIBLE} | {chr(256 + n): value for n, value in enumerate(_HIDDEN)}
_LETTER_OF = {value: letter for letter, value in _BYTE_OF.items()}

_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
_DIGITS = {"type": "Digits", "individual_digits": True}
_OUR_CUT = {"type": "Split", "pattern": {"Regex": WORDS.pattern}, "behavior": "Isolated", "invert": False}
_OUR_SPLITTER = {"type": "Sequence", "pretokenizers": [_OUR_CUT, _BYTE_LEVEL]}

_FILE: Known = {
    **any_value("added_tokens model.vocab model.merges"),
    # transformers pads and truncates only for a caller who asks, and offsets change no id.
    **any_value("padding truncation pre_tokenizer.trim_offsets"),
    **any_value("decoder.add_prefix_space decoder.trim_offsets decoder.use_regex"),
    **any_value("post_processor.add_prefix_space post_processor.trim_offsets post_processor.use_regex"),
    **any_value("post_processor.pair post_processor.special_tokens model.fuse_unk"),
    "version": ["1.0"],
    "normalizer": [None],
    "pre_tokenizer.type": ["ByteLevel"],
    "pre_tokenizer.add_prefix_space": [False],
    "pre_tokenizer.use_regex": [True],
    "model.type": ["BPE"],
    "model.dropout": [None, 0],
    "model.continuing_subword_prefix": [None, ""],
    "model.end_of_word_suffix": [None, ""],
    "model.byte_fallback": [False],
    "model.ignore_merges": [False],
    "post_processor.type": ["ByteLevel", "TemplateProcessing"],
    "post_processor.single": [[{"Sequence": {"id": "A", "type_id": 0}}]],  # The text, with no token put round it.
    "decoder.type": ["ByteLevel"],
}


def load_tokenizer(model: str | Path) -> Tokenizer:
    """The tokenizer of a model, named by its folder or as on the hub: "openai-community/gpt2"."""
    return read_tokenizer(tokenizer_folder(model))[0]


def read_tokenizer(folder: Path) -> tuple[Tokenizer, TokenizerConfig]:
    path = folder / "tokenizer.json"
    try:
        file = json.loads(path.read_bytes())
        _require_known(file, path)
        config = read_tokenizer_config(folder, file)
        return _tokenizer(file, config.added_tokens), config
    except (json.JSONDecodeError, UnicodeError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(
            f"{path}, or a file of settings beside it, is damaged or is not a tokenizer file "
            f"({type(error).__name__}: {error})"
        ) from error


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
    plain = re.compile(_GPT2_SPLIT.replace(r"\p{L}", "A-Za-z").replace(r"\p{N}", "0-9"), re.ASCII)  # Quicker.

    def gpt2(text: str) -> list[str]:
        return (plain if text.isascii() else unicode_pattern(_GPT2_SPLIT)).findall(text)

    if _after_digits(rules) is rules:
        return gpt2
    digits = unicode_pattern(r"[\p{N}]|[^\p{N}]+")
    return lambda text: [word for part in digits.findall(text) for word in gpt2(part)]


def _after_digits(rules: dict[str, Any]) -> dict[str, Any]:
    """SmolLM2 first cuts round every digit. This is the rule after that, or all of them if there is no such cut."""
    match rules:
        case {"type": "Sequence", "pretokenizers": [first, dict(rest)]} if first == _DIGITS:
            return rest
    return rules


def _require_known(file: dict[str, Any], path: Path) -> None:
    rules = file.get("pre_tokenizer") or {"type": None}
    steps = {
        "pre_tokenizer": {} if rules == _OUR_SPLITTER else _after_digits(rules),
        "decoder": file.get("decoder", _BYTE_LEVEL) or {"type": None},
    }
    # The unknown token only ever stands for a byte that the vocabulary lacks.
    has_every_byte = all(letter in file["model"]["vocab"] for letter in _BYTE_OF)
    require_known(file | steps, {**_FILE, "model.unk_token": None if has_every_byte else [None]}, path)


def _tokenizer(file: dict[str, Any], added_tokens: list[Token]) -> Tokenizer:
    ids = dict(file["model"]["vocab"])
    specials: dict[str, int] = {}
    added: dict[str, int] = {}
    for token in added_tokens:
        text = token["content"]
        index = ids.setdefault(text, len(ids))
        if token.get("id", index) != index:
            raise ValueError(f"the added token {text!r} is given the id {token['id']}, but its place is {index}")
        (specials if token.get("special") else added)[text] = index
    by_id = {index: _bytes(token) for token, index in ids.items()}
    pairs = [merge.split(" ") if isinstance(merge, str) else merge for merge in file["model"]["merges"]]
    if strays := [pair for pair in pairs if len(pair) != 2 or "".join(pair) not in ids]:
        raise KeyError(f"the merge {strays[0]} makes no token of the vocabulary")
    merges = [(by_id[ids[left]], by_id[ids[right]]) for left, right in pairs]
    tokens = [by_id[index] for index in range(len(ids))]
    return Tokenizer(tokens, merges, specials, _splitter(file["pre_tokenizer"]), added)


def _bytes(token: str) -> bytes:
    """What a token decodes to. An added one with a character that stands for no byte, such as a space, is itself."""
    try:
        return bytes(map(_BYTE_OF.__getitem__, token))
    except KeyError:
        return token.encode()
