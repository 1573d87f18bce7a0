"""Every way of drawing a map, by name."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from vicinal.arrays import Array, Floats
from vicinal.errors import VicinalError, require_choice, require_count


def _estimated(
    kind: str, vectors: Array, dimensions: int, metric: str, seed: int, **options: Any
) -> Any:
    estimator = getattr(import_module(f"vicinal.maps.{kind.lower()}"), kind)
    shared = {"n_components": dimensions, "metric": metric, "random_state": seed, "verbose": 1}
    return estimator(**shared, **options).fit_transform(vectors)


def _classic(name: str, *arguments: Any, **options: Any) -> Floats:
    from vicinal.maps.classic import classic_map

    return classic_map(name, *arguments, **options)


class Method(NamedTuple):
    title: str
    options: tuple[str, ...]
    draw: Callable[..., Floats]


METHODS = {
    "tsne": Method("t-SNE", ("perplexity", "exaggeration"), partial(_estimated, "TSNE")),
    "umap": Method("UMAP", ("n_neighbors", "min_dist"), partial(_estimated, "UMAP")),
    "sne": Method("SNE", ("perplexity",), partial(_estimated, "SNE")),
    "pca": Method("PCA", (), partial(_classic, "pca")),
    "mds": Method("MDS", (), partial(_classic, "mds")),
    "isomap": Method("Isomap", ("n_neighbors",), partial(_classic, "isomap")),
    "lle": Method("LLE", ("n_neighbors",), partial(_classic, "lle")),
    "laplacian": Method("Laplacian eigenmaps", ("n_neighbors",), partial(_classic, "laplacian")),
}


def prepare(
    name: str, dimensions: int, seed: int, **options: object
) -> Callable[[Array, str], Floats]:
    """Check the choices, and return a function of the vectors and their metric that draws the map.

    An option of None is left at the method's default.
    """
    require_choice("method", name, METHODS)
    require_choice("dimensions", dimensions, (1, 2, 3))
    require_count("seed", seed, least=0)
    given = {option: value for option, value in options.items() if value is not None}
    for option in given.keys() - METHODS[name].options:
        owners = ", ".join(other for other, method in METHODS.items() if option in method.options)
        raise VicinalError(f"The method {name} has no {option}. That is an option of {owners}.")
    return lambda vectors, metric: METHODS[name].draw(
        vectors, dimensions, metric, seed % 2**32, **given
    )
