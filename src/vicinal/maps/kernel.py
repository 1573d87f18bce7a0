"""The map's similarity: w = (1 + d² / dof) ** -dof, which is t-SNE's 1 / (1 + d²) at dof = 1."""

import numpy as np

from vicinal.arrays import Array
from vicinal.compiled.jit import inline
from vicinal.compiled.lanes import Lanes, exp, log


def similarity(squared: Array, dof: float) -> Array:
    result: Array = 1 / (1 + squared) if dof == 1 else np.exp(-dof * np.log1p(squared / dof))
    return result


@inline
def decay(squared: Lanes, dof: np.float32) -> Lanes:
    """-d(log w) / d(d²), the factor that both forces share."""
    return dof / (dof + squared)


@inline
def similarity_from(decays: Lanes, dof: np.float32) -> Lanes:
    return decays if dof == 1 else exp(log(decays) * dof)
