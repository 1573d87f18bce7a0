import numpy as np
import pytest
from references import label_agreement
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.datasets import make_s_curve

from vicinal import VicinalError
from vicinal.maps.methods import METHODS, prepare


def draw(name, vectors, dimensions=2, metric="euclidean", **options):
    return prepare(name, dimensions, 0, **options)(vectors, metric)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_each_method_parts_three_digits(name, scale, digits):
    chosen = np.flatnonzero(np.isin(digits[1], (2, 5, 8)))[:200]
    assert (
        label_agreement(draw(name, digits[0][chosen] * np.float32(scale)), digits[1][chosen]) > 0.8
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("shape", [(1, 4), (2, 4), (3, 4), (6, 4), (20, 1)])
def test_each_method_maps_tiny_inputs_and_copies(name, shape):
    xyz = draw(name, np.tile(np.random.default_rng(0).normal(size=shape), (2, 1)), 3)
    assert xyz.shape == (2 * shape[0], 3)
    assert np.isfinite(xyz).all()
    np.testing.assert_allclose(*np.split(xyz, 2), atol=1e-6)


@pytest.mark.parametrize("name", ["isomap", "lle", "laplacian"])
def test_the_manifold_methods_unroll_a_sheet(name):
    vectors, along = make_s_curve(600, random_state=0)
    assert abs(spearmanr(draw(name, vectors, n_neighbors=10)[:, 0], along).statistic) > 0.98


@pytest.mark.parametrize("name", ["pca", "mds"])
def test_flat_data_keeps_its_distances(name):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(50, 2)) @ rng.normal(size=(2, 9))
    np.testing.assert_allclose(pdist(draw(name, vectors)), pdist(vectors), atol=1e-3)


@pytest.mark.parametrize("name", ["sne", "mds", "isomap", "lle", "laplacian"])
def test_too_many_rows_are_refused(name):
    with pytest.raises(VicinalError, match=r"at most [\d,]+ rows; got 30,000"):
        draw(name, np.zeros((30_000, 2)))


def test_an_option_of_another_method_is_refused():
    with pytest.raises(VicinalError, match=r"umap has no perplexity.*tsne, sne"):
        prepare("umap", 2, 0, perplexity=5, min_dist=None)
