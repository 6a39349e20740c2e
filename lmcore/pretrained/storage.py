"""Files that are either whole or absent, and arrays that show any damage."""

import json
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lmcore.arrays import Floats

VERSION = 1


def write_whole(path: Path, content: bytes) -> None:
    """Whenever the program is killed, `path` holds all of its old content or all of the new."""
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:  # A full disk's error names no file, and the draft would keep the disk full.
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_arrays(path: Path, arrays: Mapping[str, Floats], notes: Mapping[str, Any]) -> None:
    """A safetensors file. `notes` is any JSON to keep beside the arrays."""
    from safetensors.numpy import save

    header = {"version": VERSION, "notes": notes, "crc32": _checksum(arrays, notes)}
    write_whole(path, save({name: each.copy("C") for name, each in arrays.items()}, {"lmcourse": json.dumps(header)}))


def read_arrays(path: Path) -> tuple[dict[str, Floats], dict[str, Any]]:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()["lmcourse"])
            arrays = {name: file.get_tensor(name) for name in list(file.keys())}
        version, intact = header["version"], header["crc32"] == _checksum(arrays, header["notes"])
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged, cut short, or not from `lmcourse train` ({error})") from error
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
