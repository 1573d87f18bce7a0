"""Retrieval scores of the built-in models on public sets.

python benchmarks/retrieval.py DATA --models siglip dinov2-small
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from timing import row

import vicinal
from vicinal.encoders.opening import open_encoder


def holidays_map(ids, vectors):
    """mAP by the Holidays protocol. File GGGGNN shows scene GGGG, and NN = 00 is its query."""
    numbers = np.array([int(Path(name).stem) for name in ids])
    ranking = vicinal.knn(vectors, len(ids), metric="cosine").indices
    precisions = []
    for query in np.flatnonzero(numbers % 100 == 0):
        ranks = np.flatnonzero(numbers[ranking[query]] // 100 == numbers[query] // 100) + 1
        found = np.arange(1, len(ranks) + 1)
        before = np.where(ranks == 1, 1, (found - 1) / np.maximum(ranks - 1, 1))
        precisions.append(np.mean(found / ranks + before) / 2)
    return float(np.mean(precisions))


def hit_rate(vectors, queries, names, wanted):
    nearest = vicinal.knn(vectors, 1, queries, "cosine").indices[:, 0]
    return float(np.mean(np.array(names)[nearest] == np.array(wanted)))


def scores(data, encoder):
    holidays = vicinal.embed(data / "holidays-811/images", model=encoder)
    yield "holidays-811, mAP", holidays_map(holidays.ids, holidays.vectors)
    caltech = vicinal.embed(data / "caltech101-10/images", model=encoder)
    yield "caltech101-10, Recall@1", hit_rate(caltech.vectors, None, caltech.labels, caltech.labels)
    if "text" in encoder.inputs:
        names = sorted(set(caltech.labels))
        prompts = encoder.encode_texts([f"a photo of a {n.replace('_', ' ')}." for n in names])
        yield "caltech101-10, zero-shot", hit_rate(prompts, caltech.vectors, names, caltech.labels)
        flickr = vicinal.embed(data / "flickr8k-test-224/images", model=encoder)
        with (data / "flickr8k-test-224/captions.csv").open(encoding="utf-8") as file:
            first = list(csv.reader(file))[1::5]
        captions = encoder.encode_texts([line[-1] for line in first], query=True)
        wanted = [Path(line[0]).name for line in first]
        yield "flickr8k, caption to image", hit_rate(flickr.vectors, captions, flickr.ids, wanted)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", nargs="+", default=["dinov2-small", "siglip"])
    arguments = parser.parse_args()
    for model in arguments.models:
        for title, score in scores(arguments.data, open_encoder(model)):
            row(model, title, score)


if __name__ == "__main__":
    main()
