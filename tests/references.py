"""Slow, plain versions of what Vicinal does quickly."""

import numpy as np
from scipy.spatial.distance import cdist


def nearest(vectors, k, queries=None, metric="euclidean"):
    distances = cdist(vectors if queries is None else queries, vectors, metric)
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    indices = np.argsort(distances, axis=1, kind="stable")[
        :, : min(k, len(vectors) - (queries is None))
    ]
    return indices, np.take_along_axis(distances, indices, axis=1)


def overlap(found, wanted):
    return (found[:, :, None] == wanted[:, None, :]).any(axis=2).mean()


def kept_neighbors(vectors, positions, k=10):
    return overlap(nearest(positions, k)[0], nearest(vectors, k)[0])


def label_agreement(positions, labels):
    return (labels[nearest(positions, 1)[0][:, 0]] == labels).mean()


def cosines(a, b):
    a, b = np.asarray(a, np.float64), np.asarray(b, np.float64)
    return (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


def student_divergence(p, positions, dof=1.0):
    w = (1 + cdist(positions, positions, "sqeuclidean") / dof) ** -dof
    np.fill_diagonal(w, 0)
    return (p[p > 0] * np.log(p[p > 0] / (w / w.sum())[p > 0])).sum()


def finite_differences(cost, positions, step=1e-5):
    gradient = np.zeros(positions.shape)
    for at in np.ndindex(positions.shape):
        nudge = np.zeros(positions.shape)
        nudge[at] = step
        gradient[at] = (cost(positions + nudge) - cost(positions - nudge)) / (2 * step)
    return gradient
