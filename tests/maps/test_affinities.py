import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import entropy
from sklearn.manifold._t_sne import _joint_probabilities_nn
from sklearn.neighbors import kneighbors_graph

from vicinal import knn
from vicinal.maps.affinities import fuzzy_weights, gaussian_weights, joint_affinities
from vicinal.maps.graph import symmetric_graph


@given(
    perplexity=st.floats(1.5, 60),
    scale=st.sampled_from([1e-20, 1, 1e20]),
    offset=st.sampled_from([0, 1, 1e4]),
    skew=st.floats(0.2, 5),
)
def test_each_row_reaches_the_perplexity(perplexity, scale, offset, skew):
    distances = np.sort(np.random.default_rng(0).random((40, 90)) ** skew + offset) * scale
    weights = gaussian_weights(distances, [perplexity])
    np.testing.assert_allclose(weights.sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(np.exp(entropy(weights, axis=1)), perplexity, rtol=1e-3)


def test_joint_affinities_match_scikit_learn():
    vectors = np.random.default_rng(0).normal(size=(300, 10))
    squared = kneighbors_graph(vectors, 60, mode="distance").power(2)
    wanted = _joint_probabilities_nn(squared, 20, 0).toarray()
    np.testing.assert_allclose(
        joint_affinities(knn(vectors, 60), [20]).toarray(), wanted, rtol=5e-3
    )


def test_several_perplexities_are_averaged():
    distances = np.sort(np.random.default_rng(0).random((20, 90)))
    apart = [gaussian_weights(distances, [perplexity]) for perplexity in (5, 30)]
    np.testing.assert_allclose(gaussian_weights(distances, [5, 30]), np.mean(apart, 0), atol=1e-7)


def test_equal_and_missing_distances():
    weights = gaussian_weights(
        np.array([[2, 2, 2, 2], [0, 0, 0, np.inf], [1, 2, np.inf, np.inf]]), [3]
    )
    wanted = [[1 / 4] * 4, [1 / 3] * 3 + [0], [1 / 2, 1 / 2, 0, 0]]
    np.testing.assert_allclose(weights, wanted, atol=1e-4)


def test_fuzzy_weights_start_at_one_and_sum_to_the_logarithm():
    weights = fuzzy_weights(np.sort(np.random.default_rng(0).random((50, 14))), 15)
    np.testing.assert_allclose(weights[:, 0], 1)
    np.testing.assert_allclose(weights.sum(axis=1), np.log2(15), rtol=1e-3)


@pytest.mark.parametrize("overlap", [0, 1])
@pytest.mark.parametrize("k", [1, 17, 300])
def test_symmetric_graph_matches_sparse_algebra(overlap, k):
    rng = np.random.default_rng(0)
    indices, weights = knn(rng.normal(size=(400, 5)), k)[0], rng.random((400, k), np.float32)
    one_way = csr_array(
        (weights.ravel(), indices.ravel(), np.arange(401) * k), (400, 400)
    ).toarray()
    wanted = one_way + one_way.T - overlap * one_way * one_way.T
    np.testing.assert_allclose(
        symmetric_graph(indices, weights, overlap).toarray(), wanted, rtol=1e-6
    )
