"""Joins a source, an encoder and a store, and hands their arrays to the tasks."""

from vicinal.collection.collection import Collection
from vicinal.collection.opening import embed

__all__ = ["Collection", "embed"]
