import pickle

import numpy as np
import pytest
from references import kept_neighbors, label_agreement, student_divergence
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn import manifold

from vicinal import TSNE, VicinalError, knn
from vicinal.maps.affinities import joint_affinities


@pytest.fixture(scope="module")
def theirs(digits):
    return manifold.TSNE(random_state=0).fit(digits[0])


@pytest.mark.parametrize("method", ["exact", "mesh"])
def test_as_good_as_scikit_learn(digits, theirs, method):
    ours = TSNE(method=method, random_state=0).fit(digits[0])
    kept = kept_neighbors(digits[0], ours.embedding_)
    assert kept > kept_neighbors(digits[0], theirs.embedding_) - 0.01
    assert ours.kl_divergence_ < theirs.kl_divergence_ * 1.02


@pytest.mark.parametrize(
    ("dimensions", "dof", "method"), [(1, 1, "mesh"), (2, 0.6, "mesh"), (3, 2, "auto")]
)
def test_the_reported_divergence_is_the_true_one(digits, dimensions, dof, method):
    vectors, labels = digits[0][:600], digits[1][:600]
    fitted = TSNE(dimensions, dof=dof, method=method, random_state=0).fit(vectors)
    assert fitted.embedding_.shape == (600, dimensions)
    assert label_agreement(fitted.embedding_, labels) > 0.95
    p = joint_affinities(knn(vectors, 90), [30]).toarray()
    assert fitted.kl_divergence_ == pytest.approx(
        student_divergence(p, fitted.embedding_, dof), abs=5e-3
    )


def test_exaggeration_tightens_clusters(digits):
    vectors, labels = digits

    def tightness(exaggeration):
        xy = TSNE(exaggeration=exaggeration, random_state=0).fit_transform(vectors)
        return np.median([xy[labels == digit].std(axis=0).mean() for digit in range(10)]) / xy.std()

    assert tightness(4) < tightness(1) < tightness(0.5)


def test_an_added_high_perplexity_keeps_more_of_the_large_structure():
    vectors = np.cumsum(np.random.default_rng(0).normal(size=(900, 20)), axis=0)

    def correlation(perplexity):
        xy = TSNE(perplexity=perplexity, init="random", random_state=0).fit_transform(vectors)
        return spearmanr(pdist(vectors), pdist(xy)).statistic

    assert correlation([5, 200]) > correlation(5) + 0.1


def test_a_stopped_fit_pickles_and_resumes_to_the_same_map(digits):
    vectors, seen = digits[0][:500], []
    stopped = TSNE(random_state=0, callback=lambda step, xy: seen.append(xy) or step == 140).fit(
        vectors
    )
    assert (stopped.n_iter_, len(seen)) == (140, 14)
    np.testing.assert_array_equal(seen[-1], stopped.embedding_)
    resumed = pickle.loads(pickle.dumps(stopped.set_params(callback=None))).resume()
    whole = TSNE(random_state=0).fit(vectors)
    np.testing.assert_array_equal(resumed.embedding_, whole.embedding_)
    steps, cost = whole.n_iter_, whole.kl_divergence_
    assert whole.resume(300).n_iter_ == steps + 300
    assert whole.kl_divergence_ < cost


def test_a_fixed_rate_and_step_count_are_honoured(digits):
    vectors, labels = digits[0][:500], digits[1][:500]
    assert (
        label_agreement(TSNE(learning_rate=200, random_state=0).fit_transform(vectors), labels)
        > 0.95
    )
    start = np.random.default_rng(0).normal(size=(500, 2)) * 20
    still = TSNE(learning_rate=1e-6, max_iter=7, early_exaggeration=1, init=start).fit(vectors)
    assert still.n_iter_ == 7
    np.testing.assert_allclose(still.embedding_, start - np.median(start, axis=0), atol=0.02)


def test_too_high_a_perplexity_is_clamped_with_a_notice(digits, caplog):
    TSNE().fit(digits[0][:31])
    assert "too high for 31 distinct rows; using 10" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"perplexity": 0}, "perplexity"),
        ({"perplexity": [30, np.nan]}, "perplexity"),
        ({"dof": -1}, "dof"),
        ({"max_iter": 2.5}, "max_iter"),
        ({"learning_rate": "fast"}, "learning_rate"),
        ({"method": "barnes_hut"}, "auto, exact, mesh"),
        ({"method": "mesh", "n_components": 3}, "two dimensions"),
        ({"n_components": 3}, "at most 50,000 rows"),
        ({"n_components": 4}, "at most 3"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused(options, message):
    with pytest.raises(VicinalError, match=message):
        TSNE(**options).fit(np.zeros((50_001, 1)))
