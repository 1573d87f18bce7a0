import numpy as np

from vicinal.compiled.jit import inline
from vicinal.compiled.lanes import WIDTH, exp, load, log, store


def applied(function, values):
    import numba

    @numba.njit
    def each(values):
        for at in range(0, len(values), WIDTH):
            store(values, at, function(load(values, at)))

    result = values.astype(np.float32)
    each(result)
    return result


def test_exp_matches_numpy_and_vanishes_far_below_zero():
    values = np.linspace(-60, 80, 1600).astype(np.float32)
    np.testing.assert_allclose(applied(exp, values), np.exp(values.astype(float)), rtol=2e-5)
    assert not applied(exp, -np.geomspace(65, 1e30, WIDTH)).any()


def test_log_matches_numpy():
    values = np.geomspace(1e-30, 1e30, 1600).astype(np.float32)
    np.testing.assert_allclose(applied(log, values), np.log(values.astype(float)), rtol=1e-6)


def test_arithmetic_mixes_lanes_and_numbers():
    values = np.arange(1.0, 33)
    result = applied(inline(lambda x: (2 - x) * x + 3 / x), values)
    np.testing.assert_allclose(result, (2 - values) * values + 3 / values, rtol=1e-6)
