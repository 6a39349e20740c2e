"""The course's own safetensors files, which carry a version and show any damage."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lmcore.arrays import Floats
from lmcore.pretrained.safetensors_file import SafetensorsFile

VERSION = 1


def pack_arrays(arrays: Mapping[str, Floats], notes: Mapping[str, Any]) -> bytes:
    """The content of the file. `notes` is any JSON to keep beside the arrays."""
    from safetensors.numpy import save

    header = {"version": VERSION, "notes": notes, "crc32": _checksum(arrays, notes)}
    return save({name: each.copy("C") for name, each in arrays.items()}, {"lmcourse": json.dumps(header)})


def read_arrays(path: Path) -> tuple[dict[str, Floats], dict[str, Any]]:
    file = SafetensorsFile(path)
    arrays = {name: file.read(name) for name in file.names}
    try:
        header = json.loads(file.metadata["lmcourse"])
        version, intact = header["version"], header["crc32"] == _checksum(arrays, header["notes"])
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged, or is not from `lmcourse train` ({error})") from error
    require_version(version, path)
    if not intact:
        raise ValueError(f"{path} is damaged: what it holds no longer matches its checksum")
    return arrays, header["notes"]


def require_version(version: object, path: Path) -> None:
    if version != VERSION:
        raise ValueError(f"{path} has format version {version}, and this release reads {VERSION}: update the course")


def _checksum(arrays: Mapping[str, Floats], notes: Mapping[str, Any]) -> int:
    total = zlib.crc32(json.dumps(notes).encode())
    for name in sorted(arrays):
        total = zlib.crc32(name.encode() + arrays[name].tobytes(), total)
    return total
