import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import nearest, overlap
from sklearn.neighbors import NearestNeighbors

from vicinal import VicinalError, knn


@given(
    rows=st.integers(1, 700),
    columns=st.integers(1, 40),
    k=st.integers(1, 120),
    asking=st.booleans(),
    seed=st.integers(0, 999),
)
def test_small_whole_numbers_give_brute_force_with_ties_by_row(rows, columns, k, asking, seed):
    rng = np.random.default_rng(seed)
    vectors = rng.integers(-2, 3, (rows, columns))
    queries = rng.integers(-2, 3, (7, columns)) if asking else None
    indices, distances = knn(vectors, k, queries)
    wanted = nearest(vectors, k, queries)
    np.testing.assert_array_equal(indices, wanted[0])
    np.testing.assert_allclose(distances, wanted[1], rtol=1e-6)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_more_rows_than_one_tile(metric):
    rng = np.random.default_rng(0)
    vectors, queries = rng.normal(size=(15_000, 20)), rng.normal(size=(150, 20))
    indices, distances = knn(vectors, 25, queries, metric)
    wanted = nearest(vectors, 25, queries, metric)
    assert (indices == wanted[0]).mean() > 0.999
    np.testing.assert_allclose(distances, wanted[1], rtol=1e-5)


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x * 1e-20,
        lambda x: x * 1e20,
        lambda x: x * 1e-200,
        lambda x: x + 1e9,
        lambda x: x * np.geomspace(1e-6, 1e6, len(x))[:, None],
        lambda x: np.vstack([x[:200] * 1e-3, x[200:] * 1e-3 + 50]).astype(np.float32),
    ],
)
def test_magnitudes_do_not_matter(change):
    vectors = change(np.random.default_rng(0).normal(size=(400, 12)))
    indices, distances = knn(vectors, 5)
    unit = np.abs(vectors).max()
    wanted = nearest(vectors.astype(np.float64) / unit, 5)
    assert overlap(indices, wanted[0]) > 0.999
    np.testing.assert_allclose(distances / unit, wanted[1], rtol=1e-4)


def test_copies_of_a_row_are_found_and_the_row_itself_is_not():
    vectors = np.tile(np.random.default_rng(0).normal(size=(1, 30)), (50, 1))
    indices, distances = knn(vectors, 3, metric="cosine")
    assert indices[[0, 2, 49]].tolist() == [[1, 2, 3], [0, 1, 3], [0, 1, 2]]
    assert not distances.any()


@pytest.mark.parametrize(("intrinsic", "k"), [(4, 10), (60, 10), (20, 1), (10, 90)])
def test_approximate_search_keeps_its_recall_at_any_intrinsic_dimension(intrinsic, k):
    rng = np.random.default_rng(1)
    vectors = rng.normal(size=(12_000, intrinsic)) @ rng.normal(size=(intrinsic, 64))
    indices, distances = knn(vectors, k, exact=False)
    wanted = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(vectors).kneighbors()[1]
    assert 0.95 <= overlap(indices, wanted) < 1
    true = np.linalg.norm(vectors[:100, None] - vectors[indices[:100]], axis=2)
    np.testing.assert_allclose(distances[:100], true, rtol=1e-5)


def test_approximate_search_of_queries_from_elsewhere():
    rng = np.random.default_rng(2)
    vectors, queries = rng.normal(size=(10_000, 8)), rng.normal(1.5, 1, size=(4_000, 8))
    assert overlap(knn(vectors, 10, queries, exact=False)[0], knn(vectors, 10, queries)[0]) >= 0.95


def test_approximate_search_among_many_copies_is_the_same_on_any_threads():
    vectors = np.random.default_rng(3).normal(size=(9_000, 6))
    vectors[::2] = vectors[0]
    one, two = (knn(vectors, 10, exact=False, n_jobs=jobs) for jobs in (1, 3))
    np.testing.assert_array_equal(one.indices, two.indices)
    assert not one.distances[::2].any()
    assert one.indices.max() < len(vectors)


@pytest.mark.data
def test_approximate_search_of_real_long_vectors(data):
    vectors = np.load(data / "mnist-test/vectors.npy")
    assert overlap(knn(vectors, exact=False)[0], knn(vectors)[0]) >= 0.95


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"vectors": [[1, 2], [3, np.nan], [np.inf, 0]]}, "Row 1 of vectors"),
        ({"vectors": [[1, 2], [0, 0]], "metric": "cosine"}, "Row 1 of vectors is all zeros"),
        ({"vectors": np.empty((0, 3))}, "no rows"),
        ({"vectors": [1, 2, 3]}, "shape"),
        ({"vectors": [["a"]]}, "real numbers"),
        ({"vectors": [[1, 2], [3]]}, "one length"),
        ({"vectors": np.eye(3), "queries": np.eye(2)}, "2 columns and the vectors 3"),
        ({"vectors": np.eye(3), "k": 0}, "k must"),
        ({"vectors": np.eye(3), "metric": "manhattan"}, "euclidean, cosine"),
        ({"vectors": np.eye(3), "n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(VicinalError, match=message):
        knn(**arguments)
