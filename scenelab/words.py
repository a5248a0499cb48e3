"""Cluster descriptors into visual words, and find each descriptor's nearest word."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from scenelab.parallel import map_threads

_BLOCK_SCORES = 200_000  # scored at a time: few enough to stay in the processor's cache


def nearest_words(descriptors: ArrayLike, vocabulary: ArrayLike) -> np.ndarray:
    """For each descriptor, the index of the nearest word by Euclidean distance.

    The same as ``cdist(descriptors, vocabulary).argmin(axis=1)``, to float32 precision.

    Parameters
    ----------
    descriptors : (F, D) array
    vocabulary : (K, D) array

    Returns
    -------
    (F,) int array
    """
    points, words = np.asarray(descriptors), np.asarray(vocabulary, np.float32)
    if points.ndim != 2 or words.ndim != 2 or points.shape[1] != words.shape[1] or not len(words):
        raise ValueError(
            f"Need (F, D) descriptors and (K, D) words, not {points.shape} and {words.shape}."
        )
    # |x - w|^2 is least where x.w - |w|^2 / 2 is greatest, and x.w is one matrix product.
    offsets = 0.5 * np.einsum("ij,ij->i", words, words)
    nearest = np.empty(len(points), np.int32)
    rows = max(256, _BLOCK_SCORES // len(words))
    for start in range(0, len(points), rows):
        block = points[start : start + rows].astype(np.float32, copy=False)
        _best_rows(words @ block.T, offsets, nearest[start : start + rows])
    return nearest.astype(np.intp)


def kmeans(points: ArrayLike, k: int, *, iterations: int = 10, seed: int = 0) -> np.ndarray:
    """Cluster by Lloyd's algorithm, starting from k of the points.

    Parameters
    ----------
    points : (F, D) array
        At least k of them.
    k : int
    iterations : int
        Visual words gain little from more than about ten.
    seed : int

    Returns
    -------
    (k, D) float32 array
        The centres.
    """
    points = np.ascontiguousarray(points, np.float32)
    if points.ndim != 2 or not 1 <= k <= len(points):
        raise ValueError(
            f"k-means for {k} centres needs an (F, D) array with F >= {k}, not {points.shape}."
        )
    if not np.isfinite(points).all():
        raise ValueError("The points hold NaN or infinite values.")
    rng = np.random.default_rng(seed)
    centres = points[rng.choice(len(points), k, replace=False)]
    parts = np.array_split(points, -(-len(points) // 4096))
    for left in reversed(range(iterations)):
        owners = np.concatenate(map_threads(lambda part: nearest_words(part, centres), parts))
        sums, counts = _sum_by_owner(points, owners, k)
        used = counts > 0
        centres[used] = sums[used] / counts[used, None]
        if left and not used.all():  # restart the unused centres at the worst-served points
            errors = np.square(points - centres[owners]).sum(axis=1)
            centres[~used] = points[np.argsort(errors)[used.sum() - k :]]
    return centres


@njit(cache=True, nogil=True)
def _best_rows(scores: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    """``out[:] = (scores - offsets[:, None]).argmax(axis=0)``, in one vectorised pass."""
    best = np.full(len(out), -np.inf, np.float32)
    index = np.zeros(len(out), np.int32)
    for word in range(len(offsets)):
        row, offset = scores[word], offsets[word]
        for i in range(len(out)):
            score = row[i] - offset
            better = score > best[i]
            best[i] = score if better else best[i]
            index[i] = np.int32(word) if better else index[i]
    out[:] = index


@njit(cache=True, nogil=True)
def _sum_by_owner(points: np.ndarray, owners: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    sums, counts = np.zeros((k, points.shape[1])), np.zeros(k, np.intp)
    for i in range(len(points)):
        total, point = sums[owners[i]], points[i]
        for j in range(len(point)):
            total[j] += point[j]
        counts[owners[i]] += 1
    return sums, counts
