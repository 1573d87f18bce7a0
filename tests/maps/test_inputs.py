"""What every estimator must do with each form of input, ordinary or awkward."""

import pickle

import numpy as np
import pytest
from references import kept_neighbors, label_agreement
from scipy.sparse import csr_array, csr_matrix
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.estimator_checks import parametrize_with_checks

from vicinal import SNE, TSNE, UMAP, VicinalError, knn

KINDS = {
    "tsne": lambda **options: TSNE(random_state=0, **options),
    "mesh": lambda **options: TSNE(random_state=0, method="mesh", **options),
    "umap": lambda **options: UMAP(random_state=0, **options),
    "sne": lambda **options: SNE(random_state=0, perplexity=10, **options),
}


@pytest.fixture(params=KINDS)
def make(request):
    return KINDS[request.param]


@pytest.fixture(params=["tsne", "mesh", "umap"])
def placing(request):
    return KINDS[request.param]


@pytest.fixture(scope="module")
def few(digits):
    return digits[0][:400], digits[1][:400]


@parametrize_with_checks(
    [
        TSNE(max_iter=40),
        UMAP(n_epochs=20),
        SNE(max_iter=20),
        TSNE(max_iter=40, metric="precomputed"),
    ]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("rows", [1, 2, 3, 4, 20])
@pytest.mark.parametrize(("columns", "init"), [(1, "auto"), (5, "auto"), (5, "spectral")])
def test_tiny_inputs_give_a_finite_map_of_distinct_points(make, rows, columns, init):
    xy = make(init=init).fit_transform(np.random.default_rng(0).normal(size=(rows, columns)))
    assert xy.shape == (rows, 2)
    assert np.isfinite(xy).all()
    assert len(np.unique(xy, axis=0)) == rows


def test_small_groups_stay_apart(make):
    labels = np.arange(24) % 3
    vectors = np.eye(3)[labels] * 10 + np.random.default_rng(0).normal(size=(24, 3))
    assert label_agreement(make().fit_transform(vectors), labels) == 1


def test_identical_rows_land_together(make, few):
    assert not make().fit_transform(np.full((50, 3), 7.0)).any()
    xy = make().fit_transform(np.vstack([few[0], np.tile(few[0][5], (400, 1))]))
    assert (xy[400:] == xy[5]).all()
    assert label_agreement(xy[:400], few[1]) > 0.9


def in_a_read_only_file(vectors, folder):
    np.save(folder / "vectors.npy", vectors)
    return np.load(folder / "vectors.npy", mmap_mode="r")


@pytest.mark.parametrize(
    "change",
    [
        lambda x, _: x * np.float32(1e-20),
        lambda x, _: x * np.float32(1e20),
        lambda x, _: x.astype(np.float64) + 1e12,
        lambda x, _: x.astype(np.float16),
        lambda x, _: x.astype(np.uint8),
        lambda x, _: np.asfortranarray(x).tolist(),
        lambda x, _: csr_matrix(x * 1e20),
        in_a_read_only_file,
        lambda x, _: np.vstack([x, np.full((1, 64), 1e12)]),
        lambda x, _: np.vstack([x, x[:60] + 1e5]),
        lambda x, _: np.vstack([x, x + 1e5]),
    ],
    ids="tiny huge offset half bytes list sparse memmap outlier far-group far-half".split(),  # noqa: SIM905
)
def test_the_form_of_the_input_does_not_cost_quality(make, few, change, tmp_path):
    clean = kept_neighbors(few[0], make().fit_transform(few[0]))
    xy = make().fit_transform(change(few[0], tmp_path))
    assert kept_neighbors(few[0], xy[:400]) > clean - 0.03
    assert np.ptp(xy[:400], axis=0).max() > np.ptp(xy, axis=0).max() / 5


@pytest.mark.parametrize(
    "distances",
    [
        lambda x: cdist(x, x),
        lambda x: knn(x, 90),
        lambda x: kneighbors_graph(x, 120, mode="distance", include_self=True),
        lambda x: kneighbors_graph(x, 40, mode="distance").maximum(
            kneighbors_graph(x, 40, mode="distance").T
        ),
    ],
    ids=["matrix", "knn", "graph", "ragged graph"],
)
def test_precomputed_distances(make, few, distances):
    clean = kept_neighbors(few[0], make(init="spectral").fit_transform(few[0]))
    xy = make(metric="precomputed").fit_transform(distances(few[0]))
    assert kept_neighbors(few[0], xy) > clean - 0.03


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_cosine_ignores_length(make, few, form):
    stretched = few[0] * np.random.default_rng(0).lognormal(sigma=3, size=(400, 1))
    assert label_agreement(make(metric="cosine").fit_transform(form(stretched)), few[1]) > 0.9


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_an_invalid_row_is_named(make, form):
    vectors = np.eye(9)
    vectors[4] = 0
    with pytest.raises(VicinalError, match="Row 4 of X is all zeros"):
        make(metric="cosine").fit(form(vectors))
    vectors[[6, 8], 2] = np.inf, np.nan
    with pytest.raises(VicinalError, match="Row 6 of X holds NaN or infinity"):
        make().fit(form(vectors))
    with pytest.raises(VicinalError, match="0 sample"):
        make().fit(form(vectors[:0]))


def test_each_start_is_used(make, few):
    starts = ("pca", "spectral", "random", few[0][:, 20:22] * 1e9)
    maps = [make(init=init).fit_transform(few[0]) for init in starts]
    assert len({xy.tobytes() for xy in maps}) == 4
    assert min(label_agreement(xy, few[1]) for xy in maps) > 0.85
    with pytest.raises(VicinalError, match="shape"):
        make(init=np.ones((3, 2))).fit(few[0])
    with pytest.raises(VicinalError, match="needs vectors"):
        make(init="pca", metric="precomputed").fit(np.ones((3, 3)))


@pytest.mark.parametrize("dimensions", [1, 2])
def test_new_points_join_their_kind_and_move_nothing(placing, digits, dimensions):
    vectors, labels = digits
    fitted = placing(n_components=dimensions).fit(vectors[::2])
    before = fitted.embedding_.copy()
    placed = pickle.loads(pickle.dumps(fitted)).transform(vectors[1::2])
    beside = cdist(placed, before).argmin(axis=1)
    assert (labels[::2][beside] == labels[1::2]).mean() > label_agreement(
        before, labels[::2]
    ) - 0.05
    assert np.median(cdist(placed, before).min(axis=1)) > 0
    for row in (0, 17, 500):
        np.testing.assert_array_equal(fitted.transform(vectors[1::2][[row]])[0], placed[row])
    np.testing.assert_array_equal(fitted.embedding_, before)
    np.testing.assert_array_equal(fitted.transform(vectors[::2]), before)
    assert np.isfinite(fitted.transform(vectors[:3] * np.float32(1e30))).all()


def test_new_points_by_their_distances(placing, few):
    old, new = few[0][:300], few[0][300:]
    fitted = placing(metric="precomputed").fit(cdist(old, old))
    for distances in (cdist(new, old), knn(old, 20, new)):
        beside = cdist(fitted.transform(distances), fitted.embedding_).argmin(axis=1)
        assert (few[1][beside] == few[1][300:]).mean() > 0.85
