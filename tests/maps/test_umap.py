import numpy as np
import pytest
from references import finite_differences, kept_neighbors, label_agreement, nearest
from scipy.spatial.distance import cdist

from vicinal import UMAP, VicinalError, knn
from vicinal.maps.affinities import fuzzy_weights
from vicinal.maps.attraction import Edges
from vicinal.maps.graph import symmetric_graph
from vicinal.maps.positions import pack, unpack
from vicinal.maps.sampling import Sampling, fit_curve


def test_the_curve_has_umap_learns_constants():
    assert fit_curve(1, 0.1) == pytest.approx((1.577, 0.895), abs=2e-3)
    assert fit_curve(2, 0.5) == pytest.approx((0.2588, 1.0575), abs=2e-3)


@pytest.mark.parametrize("dimensions", [1, 2, 5])
def test_the_mean_step_follows_the_gradient_of_the_cross_entropy(dimensions):
    rng, count, a, b, rate = np.random.default_rng(0), 30, 1.5, 0.9, 1e-3
    indices, distances = knn(rng.normal(size=(count, 4)), 5)
    graph = symmetric_graph(indices, fuzzy_weights(distances, 6), overlap=1)
    at = rng.normal(size=(count, dimensions))
    at[:, 0] = (rng.permutation(count) - 15) * 0.6  # far enough apart that no force is clipped
    weights, others = graph.toarray(), ~np.eye(count, dtype=bool)
    samples = 5 * weights.sum(axis=1, keepdims=True) / count * others

    def cost(y):  # of each point as it moves against the others where they stand
        odds = a * (cdist(y, at, "sqeuclidean") + ~others) ** b
        return (2 * weights * np.log1p(odds) + samples * np.log1p(1 / odds)).sum()

    edges, steps = Edges.of(graph, np.arange(count, dtype=np.int32)), []
    for seed in range(1500):
        positions = pack(at)
        list(Sampling(a, b, 1.0, 5, seed).epochs(edges, positions, np.arange(count), 1, rate))
        steps.append((unpack(positions, dimensions) - at) / rate)
    wanted = -finite_differences(cost, at)
    assert np.linalg.norm(np.mean(steps, axis=0) - wanted) < 0.04 * np.linalg.norm(wanted)


@pytest.mark.parametrize("dimensions", [2, 5])
def test_it_maps_the_digits(digits, dimensions):
    xy = UMAP(n_components=dimensions, random_state=0).fit_transform(digits[0])
    assert xy.shape == (1797, dimensions)
    assert label_agreement(xy, digits[1]) > 0.97
    assert kept_neighbors(digits[0], xy) > 0.48  # umap-learn 0.6 keeps 0.49 in two dimensions


def test_options_change_the_packing(digits):
    def gap(**options):
        return np.median(
            nearest(UMAP(random_state=0, **options).fit_transform(digits[0][:600]), 1)[1]
        )

    usual = gap()
    assert gap(min_dist=0.8) > 2 * usual
    assert gap(spread=4, min_dist=0.4) > 2 * usual
    assert gap(repulsion_strength=0.1) < usual < gap(negative_sample_rate=20)
    assert gap(a=0.1, b=1) > 2 * usual


@pytest.mark.parametrize(
    ("options", "message"),
    [({"n_neighbors": 1}, "n_neighbors"), ({"min_dist": 2}, "exceed spread"), ({"a": 1}, "b must")],
)
def test_an_option_that_cannot_be_honoured_is_refused(options, message):
    with pytest.raises(VicinalError, match=message):
        UMAP(**options).fit(np.eye(30))
