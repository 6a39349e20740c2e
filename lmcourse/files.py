"""Writing files and zips, all or nothing."""

import io
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path


def write_file(path: Path, content: str | bytes) -> None:
    """A file that already holds this is left alone, so its date shows when it last changed."""
    content = content.encode(errors="replace") if isinstance(content, str) else content
    if not path.is_file() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        _write_whole(path, content)


def write_zip(path: Path, files: Mapping[str, str | bytes], programs: tuple[str, ...] = ()) -> None:
    """Those named in `programs` may be run."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if name in programs else 0o100644) << 16  # Unix.
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    write_file(path, content.getvalue())


def _write_whole(path: Path, content: bytes) -> None:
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
