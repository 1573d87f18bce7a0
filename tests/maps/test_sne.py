import numpy as np
import pytest
from references import finite_differences, label_agreement
from scipy.spatial.distance import cdist
from scipy.special import rel_entr, softmax
from sklearn.metrics import silhouette_score

from vicinal import SNE, TSNE, VicinalError
from vicinal.maps.gaussian import GaussianCost


def divergence(p, positions, symmetric):
    logits = -cdist(positions, positions, "sqeuclidean")
    np.fill_diagonal(logits, -np.inf)
    if symmetric:
        return rel_entr((p + p.T) / (2 * len(p)), softmax(logits)).sum()
    return rel_entr(p, softmax(logits, axis=1)).sum() / len(p)


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_cost_and_gradient_match_the_definition(symmetric, dimensions):
    rng = np.random.default_rng(0)
    p = rng.random((37, 37)) * (1 - np.eye(37))
    p /= p.sum(axis=1, keepdims=True)
    at = rng.normal(size=(37, dimensions))
    at[0] = 9  # its Gaussians underflow float32
    cost, forces = GaussianCost.of(p.astype(np.float32), symmetric=symmetric).evaluate(at)
    assert cost == pytest.approx(divergence(p, at, symmetric), rel=1e-5)
    wanted = finite_differences(lambda y: divergence(p, y, symmetric), at)
    np.testing.assert_allclose(-2 * forces / 37, wanted, atol=2e-5)


@pytest.mark.parametrize("symmetric", [False, True])
def test_it_finds_the_digits_and_crowds_them_more_than_tsne(digits, symmetric):
    vectors, labels = digits[0][:700], digits[1][:700]
    fitted = SNE(symmetric=symmetric, random_state=0).fit(vectors)
    assert label_agreement(fitted.embedding_, labels) > 0.8
    assert fitted.kl_divergence_ < SNE(symmetric=symmetric, max_iter=20).fit(vectors).kl_divergence_
    spread_out = TSNE(random_state=0).fit_transform(vectors)
    assert silhouette_score(fitted.embedding_, labels) < silhouette_score(spread_out, labels)


def test_too_many_rows_are_refused():
    with pytest.raises(VicinalError, match="at most 10,000 rows"):
        SNE().fit(np.zeros((10_001, 2)))
