"""The real vectors that the map and neighbour benchmarks run on."""

import csv
import gzip
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.decomposition import PCA

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist


def _idx(kind, header):
    files = [FASHION / f"{split}-{kind}-ubyte.gz" for split in ("train", "t10k")]
    parts = [np.frombuffer(gzip.decompress(f.read_bytes()), np.uint8, offset=header) for f in files]
    return np.concatenate(parts)


def _reduced(vectors):
    return PCA(50, svd_solver="covariance_eigh").fit_transform(vectors).astype(np.float32)


def _column(path, name):
    with path.open(encoding="utf-8", newline="") as file:
        return np.array([row[name] for row in csv.DictReader(file)])


def fashion_pixels(_data):
    return _idx("images-idx3", 16).reshape(-1, 784).astype(np.float32), _idx("labels-idx1", 8)


def fashion(data):
    pixels, labels = fashion_pixels(data)
    return _reduced(pixels), labels


def mnist(data):
    folder = data / "mnist-test"
    return np.load(folder / "vectors.npy").astype(np.float32), _column(
        folder / "labels.csv", "label"
    )


def glove(data):
    return np.load(data / "glove-50d-30k/vectors.npy"), None


def pbmc(data):
    return np.load(data / "pbmc3500-pca/vectors.npy"), None


def patches(data):
    """A million random 8 x 8 colour patches of the Flickr8k photos."""
    rng = np.random.default_rng(0)
    found = []
    for path in sorted((data / "flickr8k-test-224/images").iterdir()):
        photo = np.asarray(Image.open(path).convert("RGB"))
        windows = np.lib.stride_tricks.sliding_window_view(photo, (8, 8, 3))[::2, ::2]
        found.append(rng.permutation(windows.reshape(-1, 192))[:1000])
    return _reduced(rng.permutation(np.concatenate(found)).astype(np.float32)), None


SETS = {f.__name__: f for f in (fashion, fashion_pixels, mnist, glove, pbmc, patches)}


def load(name, data):
    """Return (vectors, labels or None). `fashion:2000` is the first 2,000 rows of `fashion`."""
    name, _, rows = name.partition(":")
    vectors, labels = (np.load(name), None) if name.endswith(".npy") else SETS[name](data)
    first = slice(int(rows) if rows else None)
    return np.ascontiguousarray(vectors[first]), None if labels is None else labels[first]
