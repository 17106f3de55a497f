import numpy as np
import pytest
import scipy

from symbayes.verify.oracle.floats import functions

EDGES = [-np.inf, -2.0, -1.0, -0.5, 0.0, 1e-300, 0.3, 1.0, 7.0, 199.5, 1e7, np.inf, np.nan]


@pytest.mark.parametrize(("name", "count"), [("gammaln", 1), ("betaln", 2), ("xlogy", 2), ("xlog1py", 2)])
def test_special_functions_agree_with_scipy(name, count):
    ours, theirs = getattr(functions, name), getattr(scipy.special, name)
    columns = [axis.ravel() for axis in np.meshgrid(*[EDGES] * count)]
    with np.errstate(all="ignore"):
        for args in (columns, [np.array([[[0.5]], [[3.0]]])] * count, *zip(*columns, strict=True)):
            np.testing.assert_allclose(ours(*args), theirs(*args), rtol=1e-12, atol=1e-12, strict=True)
