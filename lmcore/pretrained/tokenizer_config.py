"""What a Hugging Face folder says of its tokenizer outside tokenizer.json, read as transformers reads it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lmcore.pretrained.hub import read_json
from lmcore.pretrained.optional_files import folder_with
from lmcore.pretrained.settings import Known, any_value, require_known
from lmcore.tokenizer import END_OF_TEXT

Token = dict[str, Any]  # An added token: its "content", whether it is "special", and perhaps its "id".

_FILES = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "config.json")
_ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")
_GPT2_CLASSES = ("GPT2Tokenizer", "GPT2TokenizerFast")

_CLASS: Known = {"tokenizer_class": [None, *_GPT2_CLASSES, "PreTrainedTokenizerFast", "TokenizersBackend"]}
_CONFIG: Known = {
    # Followed, as is every setting that gives a token a role, such as `eos_token`.
    **_CLASS,
    **any_value("added_tokens_decoder additional_special_tokens extra_special_tokens chat_template"),
    # Notes on where it came from.
    **any_value("name_or_path special_tokens_map_file tokenizer_file vocab_file merges_file vocab_size"),
    **any_value("backend is_local local_files_only processor_class use_fast from_slow _from_auto _commit_hash"),
    # For a caller who asks for padding, truncation, offsets or a parsed reply.
    **any_value("model_max_length max_len max_length stride truncation_side truncation_strategy padding_side"),
    **any_value("pad_to_multiple_of pad_token_type_id model_input_names trim_offsets verbose"),
    **any_value("response_template response_schema"),
    # Given a tokenizer.json of byte-level BPE, transformers pays these no heed.
    **any_value("add_bos_token add_eos_token clean_up_tokenization_spaces errors legacy use_default_system_prompt"),
    **any_value("model_specific_special_tokens"),
    "add_prefix_space": [False, None],
    "split_special_tokens": [False, None],
    "sanitize_control_tokens": [False, None],
    "clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output": [False, None],
}
_TOKEN: Known = {
    **any_value("id content special normalized __type"),
    **dict.fromkeys(["lstrip", "rstrip", "single_word"], (False,)),
}


@dataclass(frozen=True)
class TokenizerConfig:
    added_tokens: list[Token]  # Each once, in the order in which they take their ids.
    roles: dict[str, str]  # Such as "eos_token", each with its token's text.
    chat_template: Any  # Jinja, a list of named templates, or None.


def tokenizer_folder(model: str | Path, *other_files: str) -> Path:
    """A folder with all that a model says of its tokenizer."""
    return folder_with(model, "tokenizer.json", [*_FILES, *other_files])


def read_tokenizer_config(folder: Path, file: dict[str, Any]) -> TokenizerConfig:
    """`file` is the content of the folder's tokenizer.json."""
    config, older_roles, older_ids, model_config = (
        read_json(folder / name) if (folder / name).is_file() else {} for name in _FILES
    )
    if "added_tokens_decoder" in config:  # It took the place of the two older files.
        older_roles, older_ids = {}, {}
    for name, settings in zip(_FILES, (config, older_roles), strict=False):
        require_known(settings, {**_CONFIG, **dict.fromkeys(_roles_in(settings))}, folder / name)
    kind = config.get("tokenizer_class") or model_config.get("tokenizer_class")
    require_known({"tokenizer_class": kind}, _CLASS, folder / "config.json")
    is_gpt2 = kind in _GPT2_CLASSES or (kind is None and model_config.get("model_type") == "gpt2")

    padding = {"pad_token": (file.get("padding") or {}).get("pad_token")}
    defaults = dict.fromkeys(["bos_token", "eos_token", "unk_token"], END_OF_TEXT) if is_gpt2 else padding
    given = dict.fromkeys(_ROLES) | defaults | _roles_in(config) | _roles_in(older_roles)
    roles = {role: _special(token) for role, token in given.items() if token}
    unnamed = [_special(token) for token in _unnamed_in(config) or _unnamed_in(older_roles)]

    in_file = file.get("added_tokens", [])
    in_config = [token | {"id": int(index)} for index, token in config.get("added_tokens_decoder", {}).items()]
    left_out = {token["content"] for token in in_file} - {token["content"] for token in in_config}
    if is_gpt2 and "added_tokens_decoder" in config and left_out:
        raise ValueError(f"added_tokens_decoder leaves out {min(left_out)!r}, which tokenizer.json adds")
    listed_special = {token["content"] for token in unnamed}
    in_older = [{"id": index, "content": text, "special": text in listed_special} for text, index in older_ids.items()]

    tokens = {token["content"]: token for token in sorted([*in_older, *in_file, *in_config], key=lambda t: t["id"])}
    for token in [*roles.values(), *unnamed]:
        tokens.setdefault(token["content"], token)
    names = {role: token["content"] for role, token in roles.items()}
    for text in names.values():
        tokens[text] = tokens[text] | {"special": True, "normalized": _is_normalized(tokens[text])}
    for text, token in tokens.items():
        require_known({text: token}, {f"{text}.{name}": values for name, values in _TOKEN.items()}, folder)
    _require_one_search(list(tokens.values()))
    return TokenizerConfig(list(tokens.values()), names, config.get("chat_template"))


def _require_one_search(tokens: list[Token]) -> None:
    """transformers looks for the `normalized` tokens only in what the others leave of a text.

    One search for all of them finds the same, unless one of the others can begin inside a `normalized` one.
    """
    first = {token["content"] for token in tokens if not _is_normalized(token)}
    beginnings = {text[:end] for text in first for end in range(1, len(text))}
    for text in (token["content"] for token in tokens if _is_normalized(token)):
        if any(other in text for other in first) or any(text[start:] in beginnings for start in range(1, len(text))):
            raise ValueError(f"the added token {text!r} is normalized and can overlap one that is not")


def _is_normalized(token: Token) -> bool:
    return bool(token.get("normalized", not token.get("special")))


def _roles_in(settings: dict[str, Any]) -> dict[str, Any]:
    """The tokens that have a role: one of the usual seven, or one of the model's own, such as `image_token`."""
    own = {name: token for name, token in settings.items() if name.endswith("_token") and isinstance(token, str | dict)}
    extra = settings.get("extra_special_tokens")
    return (
        {role: settings[role] for role in _ROLES if role in settings} | own | (extra if isinstance(extra, dict) else {})
    )


def _unnamed_in(settings: dict[str, Any]) -> list[str | Token]:
    """The special tokens that have no role."""
    listed = settings.get("extra_special_tokens") or settings.get("additional_special_tokens")
    return listed if isinstance(listed, list) else []


def _special(token: str | Token) -> Token:
    return ({"content": token} if isinstance(token, str) else token) | {"special": True}
