"""Scores of a map, computed with the peers' code so that Vicinal does not mark its own work."""

import numba
import numpy as np
from openTSNE.affinity import PerplexityBasedNN
from openTSNE.nearest_neighbors import PrecomputedNeighbors
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from scipy.stats import mode, spearmanr
from sklearn.neighbors import NearestNeighbors

LARGEST_FOR_KL = 100_000  # the KL needs every point's exact neighbours


class Judge:
    """Holds the truth about one set of vectors and scores any number of its maps."""

    def __init__(self, vectors, labels):
        n = len(vectors)
        rng = np.random.default_rng(0)
        self.labels = None if labels is None else np.unique(labels, return_inverse=True)[1]
        search = NearestNeighbors(algorithm="brute").fit(vectors)
        if n <= LARGEST_FOR_KL:
            distances, nearest = search.kneighbors(n_neighbors=90)
            graph = PrecomputedNeighbors(nearest, distances.astype(np.float64))
            self.affinities = PerplexityBasedNN(knn_index=graph, perplexity=30).P.tocoo()
            self.rows, self.nearest = np.arange(n), nearest[:, :10]
        else:
            self.affinities = None
            self.rows = rng.choice(n, 3000, replace=False)
            self.nearest = search.kneighbors(vectors[self.rows], 11)[1][:, 1:]
        self.sample = rng.permutation(n)[:1500]
        self.distances = pdist(vectors[self.sample])

    def __call__(self, xy):
        xy = np.asarray(xy, np.float64)
        drawn = KDTree(xy).query(xy[self.rows], 11)[1][:, 1:]
        scores = {"recall": (drawn[:, :, None] == self.nearest[:, None, :]).any(axis=2).mean()}
        if self.labels is not None:
            votes = mode(self.labels[drawn], axis=1).mode
            scores["accuracy"] = (votes == self.labels[self.rows]).mean()
        if self.affinities is not None:
            scores["kl"] = self._divergence(xy)
        scores["rank"] = spearmanr(self.distances, pdist(xy[self.sample])).statistic
        return {name: float(value) for name, value in scores.items()}

    def _divergence(self, xy):
        p = self.affinities
        squared = ((xy[p.row] - xy[p.col]) ** 2).sum(axis=1)
        return p.data @ np.log(p.data * (1 + squared) + 1e-300) + np.log(_normaliser(*xy.T.copy()))


@numba.njit(fastmath=True, error_model="numpy")
def _normaliser(x, y):
    total = 0.0
    for i in range(len(x)):
        for j in range(i):
            total += 2 / (1 + (x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2)
    return total
