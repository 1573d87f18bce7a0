"""Static pictures of a map."""

from collections.abc import Callable, Iterable
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike
from PIL import Image, ImageOps
from scipy.spatial import KDTree

from vicinal.arrays import Array, as_matrix
from vicinal.errors import VicinalError
from vicinal.progress import printable
from vicinal.render.palette import UNLABELLED, label_colours

_MOST_VECTOR_POINTS = 20_000  # more are rasterised, so that an SVG stays light
_MOST_NAMES, _MOST_IN_LEGEND, _LONGEST_NAME = 200, 30, 32
_PICTURES_ACROSS = 22
_PLATE = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.75, "linewidth": 0}


def plot(
    positions: ArrayLike,
    labels: Iterable[object] | None = None,
    *,
    names: bool = True,
    picture: Callable[[int], Image.Image] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw a map (n, 2) with Matplotlib, coloured by label and without axes.

    Args:
        positions: Any tool's map.
        labels: One for each point; None for a point that has none.
        names: Write each label on its cluster. If labels are mixed, or there is no room, a legend
            names them instead.
        picture: Gives the picture of a row. Thumbnails then tile the map.
        ax: Where to draw. By default, a new figure.

    >>> plot([[0, 0], [0, 1], [5, 5]], ["cat", "cat", "dog"]).axes[0].axison
    False
    """
    xy = as_matrix(positions, "positions").astype(np.float64)
    if xy.shape[1] != 2:
        raise VicinalError(f"A picture needs two dimensions; this map has {xy.shape[1]}.")
    texts = [None] * len(xy) if labels is None else [None if v is None else str(v) for v in labels]
    if len(texts) != len(xy):
        raise VicinalError(f"There are {len(xy):,} points and {len(texts):,} labels.")
    colours = label_colours(texts)
    numbers = {name: number for number, name in enumerate(colours)}
    classes = np.array([-1 if text is None else numbers[text] for text in texts])
    palette = to_rgba_array([*colours.values(), UNLABELLED])

    if ax is None:
        ax = FigureCanvasAgg(Figure((6.5, 6.5), dpi=100)).figure.add_axes((0, 0, 1, 1))
    # In the source's order, the last class would lie on top of the others.
    order = np.random.default_rng(0).permutation(len(xy))
    size = float(np.clip(14_000 / len(xy) ** 0.9, 0.08, 36))
    x, y = xy[order].T
    raster = len(xy) > _MOST_VECTOR_POINTS
    ax.scatter(x, y, s=size, c=palette[classes[order]], alpha=0.8, linewidths=0, rasterized=raster)
    margin = 0.04 * (np.ptp(xy, axis=0).max() or 1)
    low, high = xy.min(axis=0) - margin, xy.max(axis=0) + margin
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.set_axis_off()
    if picture:
        _tile(ax, xy, picture, palette[classes])
    named = _name_clusters(ax, xy, classes, list(colours)) if names else set()
    if len(named) < len(colours) <= _MOST_IN_LEGEND:
        _legend(ax, colours)
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def save(figure: Figure, path: Path) -> None:
    """300 dots an inch. In an SVG, names stay text that can be edited."""
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "vicinal"}):
        maker = {"Software" if path.suffix.lower() == ".png" else "Creator": "Vicinal"}
        figure.savefig(path, dpi=300, metadata=maker, bbox_inches="tight", pad_inches=0.05)


def _short(name: str) -> str:
    name = printable(name)
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _name_clusters(ax: Axes, xy: Array, classes: Array, names: list[str]) -> set[int]:
    """Write each name where its class is densest, largest class first, and never on another."""
    ax.apply_aspect()
    sample = np.random.default_rng(0).permutation(len(xy))[:20_000]
    xy, classes = xy[sample], classes[sample]
    everyone = KDTree(xy)
    sizes = np.bincount(classes[classes >= 0], minlength=len(names))
    taken: dict[int, Bbox] = {}
    for number in np.argsort(-sizes, kind="stable")[: min(_MOST_NAMES, np.count_nonzero(sizes))]:
        own = xy[classes == number][:500]
        reach = KDTree(own).query(own, [len(own) // 3 + 1])[0].ravel()
        centre = own[reach.argmin()]
        around = everyone.query(centre, list(range(1, min(sizes[number], 30) + 1)))[1]
        if (classes[around] == number).mean() < 0.5:
            continue
        text = ax.text(
            centre[0], centre[1], _short(names[number]), ha="center", va="center", parse_math=False
        )
        text.set(fontsize=11 if len(names) <= 20 else 6.5, bbox=_PLATE, usetex=False)
        box = text.get_window_extent().padded(2)
        if box.count_overlaps(list(taken.values())):
            text.remove()
        else:
            taken[number] = box
    return set(taken)


def _legend(ax: Axes, colours: dict[str, str]) -> None:
    dots = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in colours.values()]
    names = [f" {_short(name)}" for name in colours]  # Matplotlib hides a name that starts with _
    legend = ax.legend(dots, names, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    for text in legend.get_texts():
        text.set(parse_math=False, usetex=False)


def _tile(ax: Axes, xy: Array, picture: Callable[[int], Image.Image], frames: Array) -> None:
    """In each square of a grid, the picture nearest its centre, framed in its label's colour."""
    side = (np.ptp(xy, axis=0).max() or 1) / _PICTURES_ACROSS
    origin = xy.min(axis=0)
    squares = np.rint((xy - origin) / side)
    centres = origin + squares * side
    order = np.argsort(np.abs(xy - centres).sum(axis=1), kind="stable")
    for row in order[np.unique(squares[order] @ [_PICTURES_ACROSS + 1, 1], return_index=True)[1]]:
        tile = ImageOps.fit(picture(int(row)).convert("RGB"), (88, 88))
        framed = ImageOps.expand(tile, 4, tuple(round(255 * part) for part in frames[row, :3]))
        (left, bottom), (right, top) = centres[row] - 0.48 * side, centres[row] + 0.48 * side
        ax.imshow(framed, extent=(left, right, bottom, top), zorder=2)
