"""t-SNE and UMAP beside their peers: defaults, warm, neighbour search included.

python benchmarks/maps.py DATA fashion:2000 fashion:10000 fashion --runs 3
"""

import argparse
import os
import warnings
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import vector_sets
from map_quality import Judge
from timing import race, row

THREADS = len(os.sched_getaffinity(0))
CLASSES = {
    "vicinal": "vicinal.TSNE",
    "openTSNE": "openTSNE.TSNE",
    "scikit-learn": "sklearn.manifold.TSNE",
    "intelex": "sklearnex.manifold.TSNE",
    "h2pack": "tsne_h2pack.TSNE",
    "vicinal-umap": "vicinal.UMAP",
    "umap-learn": "umap.UMAP",
}


def fit(name, vectors, seed):
    module, _, kind = CLASSES[name].rpartition(".")
    # With a seed, umap-learn runs on one thread.
    options = {"n_jobs": THREADS, "random_state": None if name == "umap-learn" else seed}
    model = getattr(import_module(module), kind)(**options)
    return np.array(model.fit(vectors) if name == "openTSNE" else model.fit_transform(vectors))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="+", help=f"{', '.join(vector_sets.SETS)}, or a .npy file")
    parser.add_argument("--with", dest="names", nargs="+", choices=CLASSES, default=list(CLASSES))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--patience", type=float, default=60, help="seconds, after which no rerun")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.names:  # umap-learn compiles its large-input path from 4,096 rows
        rows = 4200 if name.startswith(("vicinal", "umap", "h2pack")) else 300
        fit(name, np.random.default_rng(0).normal(size=(rows, 8)).astype(np.float32), 0)
    columns = ("recall", "accuracy", "kl", "rank")
    row("set", "library", "runs", "seconds", *columns)
    for title in arguments.sets:
        vectors, labels = vector_sets.load(title, arguments.data)
        contenders = {name: partial(fit, name, vectors) for name in arguments.names}
        seconds, maps = race(contenders, arguments.runs, arguments.patience)
        judge = Judge(vectors, labels)
        for name in contenders:
            scores = [judge(positions) for positions in maps[name]]
            means = (np.mean([s[c] for s in scores]) if c in scores[0] else "" for c in columns)
            row(title, name, len(scores), seconds[name], *means)


if __name__ == "__main__":
    main()
