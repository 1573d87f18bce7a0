"""Vicinal: search, clean, measure and see the embeddings of images, texts and vectors."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vicinal.collection import Collection, embed
    from vicinal.errors import VicinalError
    from vicinal.maps.sne import SNE
    from vicinal.maps.tsne import TSNE
    from vicinal.maps.umap import UMAP
    from vicinal.neighbors import Neighbors, knn
    from vicinal.render.plot import plot

# Each name loads on first use, so that a program pays only for what it needs.
_HOMES = {
    "Collection": "collection",
    "Neighbors": "neighbors",
    "SNE": "maps.sne",
    "TSNE": "maps.tsne",
    "UMAP": "maps.umap",
    "VicinalError": "errors",
    "embed": "collection",
    "knn": "neighbors",
    "plot": "render.plot",
}
__all__ = ["SNE", "TSNE", "UMAP", "Collection", "Neighbors", "VicinalError", "embed", "knn", "plot"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'vicinal' has no attribute {name!r}")
    return getattr(import_module(f"vicinal.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
