import numpy as np
import pytest
from references import finite_differences, student_divergence

from vicinal import knn
from vicinal.maps import mesh
from vicinal.maps.affinities import joint_affinities
from vicinal.maps.attraction import Edges
from vicinal.maps.positions import pack, unpack
from vicinal.maps.repulsion import Repulsion
from vicinal.parallel import run


def pull(graph, coordinates, dof=1.0, **thinning):
    positions = pack(coordinates)
    out = np.zeros_like(positions)
    edges = Edges.of(graph, np.arange(len(coordinates), dtype=np.int32), **thinning)
    run(edges.pull(positions, positions, dof, out))
    return unpack(out, coordinates.shape[1])


def push(coordinates, dof, exact, spacing=0.5):
    positions = pack(coordinates)
    out = np.zeros_like(positions)
    normaliser = Repulsion(coordinates.shape[1], dof, exact).among(positions, spacing, out)
    return unpack(out, coordinates.shape[1]), normaliser


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("dof", [0.5, 1.0, 4.0])
def test_the_forces_are_the_gradient_of_the_divergence(dimensions, dof):
    rng = np.random.default_rng(0)
    graph = joint_affinities(knn(rng.normal(size=(45, 6)), 20), [6])
    at = rng.normal(size=(45, dimensions)) * 2
    repulsion, normaliser = push(at, dof, exact=True)
    wanted = finite_differences(lambda y: student_divergence(graph.toarray(), y, dof), at)
    np.testing.assert_allclose(
        -4 * (pull(graph, at, dof) + repulsion / normaliser), wanted, atol=1e-6
    )


@pytest.mark.parametrize("dimensions", [1, 2])
@pytest.mark.parametrize("dof", [0.5, 1.0, 4.0])
@pytest.mark.parametrize("scale", [1e-4, 1.0, 12.0])
def test_mesh_repulsion_matches_exact(dimensions, dof, scale):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(8, dimensions))
    at = (centres[rng.integers(8, size=4000)] + rng.normal(size=(4000, dimensions)) / 4) * scale
    (force, normaliser), wanted = push(at, dof, exact=False), push(at, dof, exact=True)
    assert np.linalg.norm(force - wanted[0]) < 0.02 * np.linalg.norm(wanted[0])
    assert normaliser == pytest.approx(wanted[1], rel=2e-3)


@pytest.mark.parametrize("exact", [True, False])
def test_the_push_on_other_points(exact):
    rng = np.random.default_rng(0)
    sources, others = rng.normal(size=(700, 2)) * 9, rng.normal(size=(90, 2)) * 9
    offsets = others[:, None] - sources
    w = 1 / (1 + (offsets**2).sum(axis=2))
    out = np.zeros_like(pack(others))
    sums = Repulsion(2, 1.0, exact).from_points(pack(sources), 0.25, 20)(pack(others), out)
    np.testing.assert_allclose(sums, w.sum(axis=1), rtol=2e-3)
    np.testing.assert_allclose(out[0], (offsets * w[..., None] ** 2).sum(axis=1), atol=5e-3)


def test_on_a_sparse_map_a_point_does_not_push_itself():
    at = np.random.default_rng(0).random((30, 2)) * 200
    (force, normaliser), wanted = push(at, 1.0, exact=False, spacing=1), push(at, 1.0, exact=True)
    assert np.abs(force - wanted[0]).max() < 0.03
    assert normaliser == pytest.approx(wanted[1], rel=0.05)


def test_a_far_point_does_not_blow_up_the_mesh():
    points = np.random.default_rng(0).normal(size=(100, 2)).astype(np.float32)
    points[0] = 1e7
    assert mesh.Field.of(points, 1.0, 0.5).coefficients.size <= mesh.MOST_CELLS


def test_thinning_drops_edges_and_keeps_the_expected_pull():
    rng = np.random.default_rng(0)
    graph = joint_affinities(knn(rng.normal(size=(300, 6)), 90), [30])
    at = rng.normal(size=(300, 2))
    thin = Edges.of(graph, np.arange(300, dtype=np.int32), 16)
    assert np.count_nonzero(thin.weights) < graph.nnz / 4
    whole, one = pull(graph, at), pull(graph, at, detail=16)
    mean = np.mean([pull(graph, at, detail=16, seed=seed * 7919) for seed in range(200)], axis=0)
    assert np.linalg.norm(mean - whole) < np.linalg.norm(one - whole) / 8
    # Both ends of an edge draw the same lot, so the pulls still cancel.
    assert np.abs(one.sum(axis=0)).max() < 1e-6
