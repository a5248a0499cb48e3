"""Compare every row of one matrix with every row of another, on every core."""

import numpy as np
from numba import float32, njit
from numpy.typing import ArrayLike

from scenelab.parallel import map_threads

_MINIMUM, _CHI_SQUARED = range(2)
_ROWS, _COLUMNS = 64, 2048  # of `a` at a time: few enough to stay in the processor's cache


def sum_of_minima(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """The (N, M) sums of ``min(a[i], b[j])``, for (N, D) and (M, D) arrays."""
    return _pairwise(a, b, _MINIMUM)


def chi_squared(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """The (N, M) sums of ``(a[i] - b[j])**2 / (a[i] + b[j])``, for (N, D) and (M, D) histograms.

    A bin that is empty in both adds nothing.
    """
    if np.min(a, initial=0) < 0 or np.min(b, initial=0) < 0:  # type: ignore[arg-type]
        raise ValueError("The chi-squared distance is for histograms, with no negative values.")
    return _pairwise(a, b, _CHI_SQUARED)


def _pairwise(a: ArrayLike, b: ArrayLike, kind: int) -> np.ndarray:
    left, right = (np.require(rows, np.float32, ["C", "W", "A"]) for rows in (a, b))
    if left.ndim != 2 or right.ndim != 2 or left.shape[1] != right.shape[1]:
        raise ValueError(f"Need (N, D) and (M, D) arrays, not {left.shape} and {right.shape}.")
    out = np.zeros((len(left), len(right)))
    blocks = [slice(start, start + _ROWS) for start in range(0, len(left), _ROWS)]
    map_threads(lambda rows: _add_terms(left[rows], right, kind, out[rows]), blocks, unit="block")
    return out


@njit(inline="always", fastmath=True, error_model="numpy")
def _term(x: float, y: float, kind: int) -> float:
    if kind == _MINIMUM:
        return x if x < y else y
    return (x - y) * (x - y) / (x + y + float32(1e-30))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _add_terms(a: np.ndarray, b: np.ndarray, kind: int, out: np.ndarray) -> None:
    last = len(b) - 1
    for start in range(0, a.shape[1], _COLUMNS):
        stop = start + _COLUMNS
        for j in range(0, len(b), 4):  # four rows of b share each load from a
            b0, b1 = b[j, start:stop], b[min(j + 1, last), start:stop]
            b2, b3 = b[min(j + 2, last), start:stop], b[min(j + 3, last), start:stop]
            for i in range(len(a)):
                row = a[i, start:stop]
                s0 = s1 = s2 = s3 = float32(0)
                for d in range(len(row)):
                    s0 += _term(row[d], b0[d], kind)
                    s1 += _term(row[d], b1[d], kind)
                    s2 += _term(row[d], b2[d], kind)
                    s3 += _term(row[d], b3[d], kind)
                sums = (s0, s1, s2, s3)
                for offset in range(min(4, len(b) - j)):
                    out[i, j + offset] += sums[offset]
