import errno
import os

import pytest

from lmcourse.files import write_file


def test_a_write_that_dies_half_way_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_file(tmp_path / "config.json", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space.*config\.json"):
        write_file(tmp_path / "config.json", "new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"config.json": b"old"}
