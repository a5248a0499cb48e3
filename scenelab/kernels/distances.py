"""Compare rows of histograms."""

import numpy as np
from numba import float32, njit

from scenelab.kernels.vectors import LANES, kernel, load, minimum, total, zeros

_COLUMNS = 1024  # at a time: few enough to stay in the processor's cache


@kernel
def add_minima(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    """Two rows of `a` meet two of `b` in registers. An odd last row is simply taken twice."""
    width = a.shape[1]
    whole = width - width % LANES
    for start in range(0, whole, _COLUMNS):
        for j0 in range(0, len(b), 2):
            j1 = min(j0 + 1, len(b) - 1)
            for i0 in range(0, len(a), 2):
                i1 = min(i0 + 1, len(a) - 1)
                s00 = s01 = s10 = s11 = zeros(LANES)
                for d in range(start, min(start + _COLUMNS, whole), LANES):
                    a0, a1 = load(a, i0 * width + d, LANES), load(a, i1 * width + d, LANES)
                    b0, b1 = load(b, j0 * width + d, LANES), load(b, j1 * width + d, LANES)
                    s00 += minimum(a0, b0)
                    s01 += minimum(a0, b1)
                    s10 += minimum(a1, b0)
                    s11 += minimum(a1, b1)
                out[i0, j0] += total(s00)
                out[i0, j1] += total(s01) * (j1 > j0)
                out[i1, j0] += total(s10) * (i1 > i0)
                out[i1, j1] += total(s11) * (i1 > i0 and j1 > j0)
    for j in range(len(b)):
        for i in range(len(a)):
            for d in range(whole, width):
                out[i, j] += min(a[i, d], b[j, d])


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def add_chi_squared(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    for start in range(0, a.shape[1], _COLUMNS):
        for j in range(len(b)):
            for i in range(len(a)):
                terms = float32(0)
                for d in range(np.uint64(start), np.uint64(min(start + _COLUMNS, a.shape[1]))):
                    x, y = a[i, d], b[j, d]
                    terms += (x - y) * (x - y) / (x + y + float32(1e-30))
                out[i, j] += terms
