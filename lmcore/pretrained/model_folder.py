"""A Transformer as a folder: its `Config` in config.json, and its weights in model.safetensors."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from lmcore.pretrained.families import FAMILIES, HEAD, Family
from lmcore.pretrained.generation_settings import GENERATION, follow_generation_settings, with_end_ids
from lmcore.pretrained.hub import model_file, read_json
from lmcore.pretrained.safetensors_file import SafetensorsFile
from lmcore.pretrained.settings import require_known
from lmcore.pretrained.storage import VERSION, pack_arrays, read_arrays, require_version
from lmcore.pretrained.weights import fill, no_weights, stored_names
from lmcore.transformer import Config, Transformer

_TYPE = "lmcourse"


def model_files(model: Transformer) -> dict[str, bytes]:
    """What its folder holds. The weights are rounded to float16, which halves the file and hardly moves a logit."""
    config = asdict(model.config)
    if not model.config.more_end_ids:
        del config["more_end_ids"]
    file = {"model_type": _TYPE, "version": VERSION, "config": config}
    weights = {name: each.astype(np.float16) for name, each in model.state().items()}
    return {"config.json": f"{json.dumps(file, indent=1)}\n".encode(), "model.safetensors": pack_arrays(weights, {})}


def load_model(model: str | Path, *, generation_settings: bool = True) -> Transformer:
    """A model in float32: "stories", a folder, or the hub's name for a GPT-2 or a Llama.

    A setting that the course cannot follow is refused by name. `generation_settings=False` leaves out those that
    only say how the model should write, such as a repetition penalty. They change no logit.
    """
    config, family = read_config(model)
    if family and generation_settings:
        config = follow_generation_settings(config, model)
    path = model_file(model, "model.safetensors")
    return _load_theirs(config, family, path) if family else _load_ours(config, path)


def read_config(model: str | Path) -> tuple[Config, Family | None]:
    """What config.json says, and the model's family if it is not one of ours."""
    file = read_json(path := model_file(model, "config.json"))
    if (kind := file.get("model_type")) == _TYPE:
        require_version(file.get("version"), path)
        with _blaming(path):
            config = Config(**file["config"])
            return replace(config, more_end_ids=tuple(config.more_end_ids)), None
    if (family := FAMILIES.get(str(kind))) is None:
        raise ValueError(f"{path} describes a model of the type {kind!r}. The course can run {' and '.join(FAMILIES)}")
    with _blaming(path):
        config = family.config(file)
    head_width = {"head_dim": [config.width // config.heads, None]}
    require_known(file, {**dict.fromkeys(GENERATION), **family.known, **head_width}, path)
    return with_end_ids(config, {"eos_token_id": family.usual_end_id} | file, path), family


def _load_ours(config: Config, path: Path) -> Transformer:
    model, (weights, _) = _blank(config, path), read_arrays(path)
    try:
        model.load(weights)
    except ValueError as error:
        raise ValueError(f"{path} does not fit the config.json beside it: {error}") from error
    return model


def _load_theirs(config: Config, family: Family, path: Path) -> Transformer:
    file = SafetensorsFile(path)
    if config.tied and _has_its_own_head(file, family):  # transformers too believes the arrays, and not the setting.
        config = replace(config, tied=False)
    model = _blank(config, path)
    fill(model, file, family.sources(config), family.prefix, family.unused)
    return model


def _has_its_own_head(file: SafetensorsFile, family: Family) -> bool:
    stored = stored_names(file, family.prefix)
    if not {HEAD, family.table} <= stored.keys():
        return False
    return not np.array_equal(file.read(stored[HEAD]), file.read(stored[family.table]))


def _blank(config: Config, weights: Path) -> Transformer:
    with _blaming(weights.with_name("config.json")):
        return Transformer(config, np.random.default_rng(0), no_weights).astype(np.float32)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, MemoryError) as error:
        raise ValueError(f"{path} is damaged or is not a model's configuration ({error})") from error
