import numpy as np
from sklearn.datasets import load_digits

from lmcore.data import digits


def test_they_are_what_scikit_learn_itself_reads_from_its_file():
    pixels, labels = load_digits(return_X_y=True)
    np.testing.assert_array_equal(digits.load().inputs, pixels / 16, strict=True)
    np.testing.assert_array_equal(digits.load().labels, labels, strict=True)
