"""Exact and approximate nearest neighbours."""

from vicinal.neighbors.search import Neighbors, knn

__all__ = ["Neighbors", "knn"]
