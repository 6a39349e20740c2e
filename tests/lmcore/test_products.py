import numpy as np
import pytest

from lmcore.products import without_blas


@pytest.mark.parametrize("left", [(70,), (1, 70), (5, 70), (2, 3, 70)])
@pytest.mark.parametrize("right", [(70, 3), (70, 64), (2, 70, 64)])
@pytest.mark.parametrize(("order", "dtype"), [("C", np.float32), ("F", np.float64)])
def test_the_browsers_product_is_numpys(left, right, order, dtype):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=left).astype(np.float32), rng.normal(size=right).astype(dtype, order=order)
    np.testing.assert_allclose(without_blas(a, b), a @ b, atol=1e-4, strict=True)
