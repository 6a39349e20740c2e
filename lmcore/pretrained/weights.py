"""Putting the arrays of someone else's safetensors file into the course's layers."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lmcore.arrays import Floats
from lmcore.layers import Layer
from lmcore.pretrained.safetensors_file import SafetensorsFile
from lmcore.speed.layout import lay_out


class Source(NamedTuple):
    """An array's name in the file, and how to turn it into ours. `convert` is given the arrays in `also` too."""

    name: str
    convert: Callable[..., Floats] = np.asarray
    also: tuple[str, ...] = ()


def no_weights(inputs: int, outputs: int, rng: Generator) -> Floats:
    """An initialiser that takes no memory, for a layer that is about to be filled."""
    return np.broadcast_to(np.float32(0), (inputs, outputs))


def stored_names(file: SafetensorsFile, prefix: str) -> dict[str, str]:
    """From each name without the prefix, which some files leave out, to that name as this file has it."""
    return {name.removeprefix(prefix): name for name in file.names}


def fill(layer: Layer, file: SafetensorsFile, sources: Mapping[str, Source], prefix: str, unused: str) -> None:
    """Give each tensor its source, in float32. A name in the file may start with `prefix`.

    Any other array in the file must match the pattern `unused`, or it would be a part of the model that we lack.
    """
    misfit = f"{file.path} does not fit the config.json beside it"
    stored = stored_names(file, prefix)
    wanted = {name for source in sources.values() for name in (source.name, *source.also)}
    if missing := wanted - stored.keys():
        raise ValueError(f"{misfit}: it has no {min(missing)}")
    if extra := [name for name in stored.keys() - wanted if not re.fullmatch(unused, name)]:
        raise ValueError(f"{misfit}: there is no place for its {min(extra)}")
    try:
        lay_out(layer.tensors().values())
    except MemoryError as error:
        raise ValueError(f"the config.json beside {file.path} describes a model too large for memory") from error
    for name, tensor in layer.tensors().items():
        source = sources[name]
        array = source.convert(*(file.read(stored[each]) for each in (source.name, *source.also)))
        if array.shape != tensor.shape:
            raise ValueError(f"{misfit}: {source.name} gives shape {array.shape}, not {tensor.shape}")
        tensor.value[...] = array
