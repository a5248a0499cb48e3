"""Products of a few rows with a fixed matrix, which stay in the cache for the step after them."""

import math

import numpy as np

from scenelab.kernels.vectors import LANES, MARKS, item, load, step, store, zeros

TILE = 24  # rows at a time: a multiple of the six that `multiply` keeps in registers


def whole_vectors(count: int) -> int:
    return -(-count // LANES) * LANES


def aligned_zeros(*shape: int) -> np.ndarray:
    """float32, placed so that no vector straddles two lines of the cache."""
    room = np.zeros((size := math.prod(shape)) + LANES, np.float32)
    start = -room.ctypes.data % (4 * LANES) // 4
    return room[start : start + size].reshape(shape)


def scores_for(count: int) -> np.ndarray:
    """Room for a tile's products with so many columns, as wide as `columns_from` needs."""
    scores = aligned_zeros(TILE, -(-count // MARKS) * MARKS)
    scores[:] = -np.inf
    return scores


def padded(matrix: np.ndarray) -> np.ndarray:
    """With columns of zeros, up to a whole number of vectors."""
    result = aligned_zeros(len(matrix), whole_vectors(matrix.shape[1]))
    result[:, : matrix.shape[1]] = matrix
    return result


def panels_of(matrix: np.ndarray) -> np.ndarray:
    """A (D, K) matrix as `multiply` reads it: (K / LANES, D, LANES)."""
    wide = padded(matrix)
    panels = aligned_zeros(wide.shape[1] // LANES, len(wide), LANES)
    panels[:] = wide.reshape(len(wide), -1, LANES).swapaxes(0, 1)
    return panels


def scoring_panels(matrix: np.ndarray) -> np.ndarray:
    """For rows that end in a 1. The spare columns of the last panel then score -inf."""
    panels = panels_of(matrix)
    panels[-1, -1, matrix.shape[1] % LANES or LANES :] = -np.inf
    return panels


@step
def multiply(rows: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    """``out[:, :K] = rows[:, :D] @ matrix``."""
    depth, width, out_width = panels.shape[1], rows.shape[1], out.shape[1]
    for panel in range(len(panels)):
        for first in range(0, len(rows), 6):
            s0 = s1 = s2 = s3 = s4 = s5 = zeros(LANES)
            for d in range(depth):
                column, at = load(panels, (panel * depth + d) * LANES, LANES), first * width + d
                s0 += column * item(rows, at)
                s1 += column * item(rows, at + width)
                s2 += column * item(rows, at + 2 * width)
                s3 += column * item(rows, at + 3 * width)
                s4 += column * item(rows, at + 4 * width)
                s5 += column * item(rows, at + 5 * width)
            at = first * out_width + panel * LANES
            store(out, at, s0)
            store(out, at + out_width, s1)
            store(out, at + 2 * out_width, s2)
            store(out, at + 3 * out_width, s3)
            store(out, at + 4 * out_width, s4)
            store(out, at + 5 * out_width, s5)
