"""Share points among the Gaussians of a mixture."""

import numpy as np
from numba import float32

from scenelab.kernels.products import (
    TILE,
    aligned_zeros,
    multiply,
    scores_for,
    scoring_panels,
    whole_vectors,
)
from scenelab.kernels.vectors import (
    LANES,
    columns_from,
    highest_in,
    item,
    kernel,
    largest,
    load,
    step,
    store,
)

_BLOCK = 8192  # points that are summed in float32
_NEGLIGIBLE = float32(10)  # a Gaussian less likely than the best by this power of e gets no share


def shared_sums(points: np.ndarray, linear: np.ndarray) -> np.ndarray:
    """``softmax(powers @ linear, axis=1).T @ powers``, where a row of powers is (x, x**2, 1)."""
    (width, count), panels = linear.shape, scoring_panels(linear)
    powers = aligned_zeros(TILE, whole_vectors(width))
    likelihoods = scores_for(count)
    result = np.zeros((count, width))
    for start in range(0, len(points), _BLOCK):
        sums = aligned_zeros(likelihoods.shape[1], powers.shape[1])
        _add_shares(points[start : start + _BLOCK], panels, powers, likelihoods, sums)
        result += sums[:count, :width]
    return result


@step
def _likely_ones(likelihoods: np.ndarray, row: int, likely: np.ndarray, shares: np.ndarray) -> int:
    """List the Gaussians that get a share of the point, and their shares. Returns how many."""
    best, whole = largest(highest_in(likelihoods, row)), float32(0)
    found = columns_from(likelihoods, row, best - _NEGLIGIBLE, likely)
    for n in range(found):
        shares[n] = np.exp(item(likelihoods, row * likelihoods.shape[1] + likely[n]) - best)
        whole += shares[n]
    for n in range(found):
        shares[n] /= whole
    return found


@kernel
def _add_shares(
    points: np.ndarray,
    panels: np.ndarray,
    powers: np.ndarray,
    likelihoods: np.ndarray,
    sums: np.ndarray,
) -> None:
    columns, width = points.shape[1], powers.shape[1]
    likely, shares = np.empty(len(sums) + 1, np.intp), np.empty(len(sums), np.float32)
    for start in range(0, len(points), TILE):
        rows = min(TILE, len(points) - start)
        for row in range(rows):
            for d in range(columns):
                powers[row, d] = item(points, (start + row) * columns + d)
            for d in range(columns):
                powers[row, np.uint64(columns + d)] = item(points, (start + row) * columns + d) ** 2
            powers[row, 2 * columns] = 1
        multiply(powers, panels, likelihoods)
        for row in range(rows):
            for n in range(_likely_ones(likelihoods, row, likely, shares)):
                at, share = likely[n] * width, shares[n]
                for d in range(0, width, LANES):
                    term = load(powers, row * width + d, LANES) * share
                    store(sums, at + d, load(sums, at + d, LANES) + term)
