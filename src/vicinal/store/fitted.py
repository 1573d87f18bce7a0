"""Arrays that were learned for a space: a vocabulary, or what its transforms fitted."""

import hashlib
from pathlib import Path

import numpy as np
import safetensors.numpy

from vicinal.arrays import Array
from vicinal.outputs import replacing
from vicinal.store.manifest import Manifest


def save_arrays(folder: Path, arrays: dict[str, Array]) -> str:
    """Store the arrays under the digest of their contents, and return that."""
    contents = safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in arrays.items()})
    name = hashlib.sha256(contents).hexdigest()[:12]
    if not _path(folder, name).exists():
        with replacing(_path(folder, name)) as path:
            path.write_bytes(contents)
    return name


def load_arrays(folder: Path, name: str) -> dict[str, Array]:
    arrays: dict[str, Array] = (
        safetensors.numpy.load(_path(folder, name).read_bytes()) if name else {}
    )
    return arrays


def drop_unused_arrays(folder: Path, manifest: Manifest) -> None:
    spaces = manifest.spaces.values()
    used = {_path(folder, n) for s in spaces for n in (s.fitted, s.options.get("vocabulary")) if n}
    for path in set(folder.glob("fitted-*.safetensors")) - used:
        path.unlink()


def _path(folder: Path, name: str) -> Path:
    return folder / f"fitted-{name}.safetensors"
