"""Compare every row of one matrix with every row of another, on every core."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from scenelab.parallel import map_threads

_ROWS = 64  # of `a` at a time: few enough to stay in the processor's cache


def sum_of_minima(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """The (N, M) sums of ``min(a[i], b[j])``, for (N, D) and (M, D) arrays."""
    from scenelab.kernels.distances import add_minima

    return _pairwise(a, b, add_minima)


def chi_squared(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """The (N, M) sums of ``(a[i] - b[j])**2 / (a[i] + b[j])``, for (N, D) and (M, D) histograms.

    A bin that is empty in both adds nothing.
    """
    from scenelab.kernels.distances import add_chi_squared

    if np.min(a, initial=0) < 0 or np.min(b, initial=0) < 0:  # type: ignore[arg-type]
        raise ValueError("The chi-squared distance is for histograms, with no negative values.")
    return _pairwise(a, b, add_chi_squared)


def _pairwise(a: ArrayLike, b: ArrayLike, add_terms: Callable[..., None]) -> np.ndarray:
    left, right = (np.require(rows, np.float32, ["C", "W", "A"]) for rows in (a, b))
    if left.ndim != 2 or right.ndim != 2 or left.shape[1] != right.shape[1]:
        raise ValueError(f"Need (N, D) and (M, D) arrays, not {left.shape} and {right.shape}.")
    out = np.zeros((len(left), len(right)))

    def fill(start: int) -> None:
        rows = slice(start, start + _ROWS)
        if a is not b:
            add_terms(left[rows], right, out[rows])
            return
        block = np.zeros((len(left[rows]), len(right) - start))  # the rest is its mirror image
        add_terms(left[rows], right[start:], block)
        out[rows, start:], out[start:, rows] = block, block.T

    map_threads(fill, range(0, len(left), _ROWS), unit="block")
    return out
