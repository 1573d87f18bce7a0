"""mAP on holidays-811 for each encoder: in full, whitened, and against the dimension of PCA.

python benchmarks/descriptors.py DATA docs/images/pca-dimension.png

Vocabularies and projections are learned on the Flickr8k photos, none of which is in the test.
"""

import argparse
from pathlib import Path

from matplotlib.figure import Figure
from retrieval import holidays_map
from timing import row

import vicinal
from vicinal.encoders.aggregation import METHODS

MODELS = ("pixels", "gist", "bow", "vlad", "fisher", "dinov2-small", "siglip")
SIZES = (8, 16, 32, 64, 128, 256, 384)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("plot", type=Path)
    arguments = parser.parse_args()
    photos, others = (
        arguments.data / name / "images" for name in ("holidays-811", "flickr8k-test-224")
    )
    ax = Figure((6.5, 4), layout="constrained").subplots()
    row("model", "dimensions", "in full", "PCA to 128", "whitened to 128")
    for model in MODELS:
        learning = vicinal.embed(others, model=model)
        holidays = vicinal.embed(photos, model=model, fit_on=others if model in METHODS else None)
        assert learning.space.revision == holidays.space.revision  # the same vocabulary
        train, test = (vicinal.L2().fit_transform(each.vectors) for each in (learning, holidays))
        reduced = vicinal.PCA(max(SIZES)).fit(train).transform(test)
        curve = {size: holidays_map(holidays.ids, reduced[:, :size]) for size in SIZES}
        whitened = holidays_map(holidays.ids, vicinal.Whitening(128).fit(train).transform(test))
        figures = (holidays_map(holidays.ids, test), curve[128], whitened)
        row(model, test.shape[1], *(f"{figure:.3f}" for figure in figures))
        ax.plot(SIZES, list(curve.values()), marker="o", label=model)
    ax.set(xscale="log", xlabel="dimensions after PCA", ylabel="mAP on holidays-811")
    ax.set_xticks(SIZES, map(str, SIZES))
    ax.minorticks_off()
    ax.figure.legend(loc="outside right center", reverse=True, frameon=False)
    ax.figure.savefig(arguments.plot, dpi=110)


if __name__ == "__main__":
    main()
