import tracemalloc

import numpy as np
import pytest
from references import kept_neighbors
from sklearn import decomposition, preprocessing
from sklearn.utils.estimator_checks import parametrize_with_checks

import vicinal
from vicinal import L2, PCA, BinaryCodes, Centering, SignedPower, VicinalError, Whitening


@parametrize_with_checks(
    [L2(), Centering(), PCA(2), Whitening(), SignedPower(), BinaryCodes(), BinaryCodes(2)]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def falling(rows, columns):
    return np.random.default_rng(0).normal(size=(rows, columns)) * 0.8 ** np.arange(columns) + 50


@pytest.mark.parametrize("shape", [(900, 20), (40, 300), (200, 150)], ids=["tall", "wide", "large"])
def test_pca_and_whitening_match_scikit_learn(shape, monkeypatch):
    monkeypatch.setattr("vicinal.transforms.principal._LARGEST_EXACT", 100)
    monkeypatch.setattr("vicinal.transforms.principal._BLOCK_VALUES", 1)
    train, test = np.split(falling(*shape), [-10])
    plain, white = (
        decomposition.PCA(6, whiten=w, svd_solver="full").fit(train).transform(test)
        for w in (False, True)
    )
    np.testing.assert_allclose(PCA(6).fit(train).transform(test), plain, atol=1e-4)
    np.testing.assert_allclose(
        Whitening(6).fit(train).transform(test), preprocessing.normalize(white), atol=1e-4
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_null_directions_are_dropped_with_a_notice(dtype, caplog):
    assert Whitening(128).fit_transform(falling(10, 30).astype(dtype)).shape == (10, 9)
    assert "only 9 directions" in caplog.text
    vectors = falling(200, 5)
    vectors = np.c_[vectors, np.full(200, 1.7e9), vectors[:, 0] + vectors[:, 1]].astype(dtype)
    assert Whitening().fit_transform(vectors).shape == (200, 5)
    with pytest.raises(VicinalError, match="all the same"):
        Whitening().fit(np.full((9, 3), 0.1, dtype))


def test_the_simple_ones():
    vectors = np.array([[3, -4], [-9, 0]], np.int8)
    np.testing.assert_allclose(L2().fit_transform(vectors), [[0.6, -0.8], [-1, 0]])
    np.testing.assert_allclose(Centering().fit_transform(vectors), [[6, -2], [-6, 2]])
    np.testing.assert_allclose(
        SignedPower().fit_transform(vectors), [[3**0.5, -2], [-3, 0]], rtol=1e-6
    )
    assert BinaryCodes(packed=True).fit_transform(vectors).tolist() == [[0b10000000], [0b01000000]]


def test_learned_bits_keep_more_neighbours_than_the_signs_of_pca(digits):
    codes, signs = (
        BinaryCodes(32).fit_transform(digits[0]),
        np.sign(PCA(32).fit_transform(digits[0])),
    )
    assert set(np.unique(codes)) == {-1, 1}
    assert kept_neighbors(digits[0], codes) > kept_neighbors(digits[0], signs)


def test_a_file_is_fitted_without_being_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr("vicinal.transforms.principal._BLOCK_VALUES", 2**16)
    np.save(tmp_path / "big.npy", np.random.default_rng(0).random((200_000, 50), np.float32))
    vectors, whitening = np.load(tmp_path / "big.npy", mmap_mode="r"), vicinal.Whitening(8)
    tracemalloc.start()
    whitening.fit(vectors)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < vectors.nbytes / 5
