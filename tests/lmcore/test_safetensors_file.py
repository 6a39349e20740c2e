"""Our reading of the format, against files that the safetensors library writes."""

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from lmcore.pretrained.safetensors_file import SafetensorsFile


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16, ml_dtypes.bfloat16])
def test_every_kind_of_float_and_shape_comes_back(tmp_path, rng, dtype):
    values = {"cube": rng.normal(size=(2, 3, 5)), "one": 0.5, "none": np.zeros((0, 3)), "odd": [np.inf, np.nan, 1e-40]}
    arrays = {name: np.array(each).astype(dtype) for name, each in values.items()}
    save_file(arrays, tmp_path / "file", {"note": "ខ្មែរ"})
    file = SafetensorsFile(tmp_path / "file")
    assert set(file.names) == set(arrays) and file.metadata == {"note": "ខ្មែរ"}
    for name, array in arrays.items():
        expected = array.astype(np.float32 if dtype is ml_dtypes.bfloat16 else dtype)
        np.testing.assert_array_equal(file.read(name), expected, strict=True)


def test_whole_numbers_are_refused_only_when_they_are_read(tmp_path):
    save_file({"mask": np.ones(3, np.int8), "gain": np.ones(2, np.float32)}, tmp_path / "file")
    file = SafetensorsFile(tmp_path / "file")
    assert file.read("gain").tolist() == [1, 1]
    with pytest.raises(ValueError, match="quantised: its mask is I8"):
        file.read("mask")


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole + b" ",
        lambda whole: b"version https://git-lfs.github.com/spec/v1\n",
        lambda whole: whole.replace(b"[2,3]", b"[9,3]"),
        lambda whole: whole.replace(b"[2,3]", b"[6e0]"),
    ],
)
def test_a_file_that_is_not_whole_is_refused_when_it_is_opened(tmp_path, damage):
    save_file({"table": np.ones((2, 3))}, path := tmp_path / "file")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match="damaged or cut short"):
        SafetensorsFile(path)
