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
    return _best_words(np.asarray(descriptors), vocabulary, 1)[0][:, 0]


def closest_words(
    descriptors: ArrayLike, vocabulary: ArrayLike, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each descriptor, its `count` nearest words and their Euclidean distances, nearest first.

    Parameters
    ----------
    descriptors : (F, D) array
    vocabulary : (K, D) array
    count : int
        From 1 to K.

    Returns
    -------
    words : (F, count) int array
    distances : (F, count) float array
    """
    points = np.asarray(descriptors, np.float32)
    words, scores = _best_words(points, vocabulary, count)
    squares = np.einsum("ij,ij->i", points, points)[:, None] - 2 * scores
    return words, np.sqrt(np.maximum(squares, 0), dtype=float)


def _best_words(
    points: np.ndarray, vocabulary: ArrayLike, count: int
) -> tuple[np.ndarray, np.ndarray]:
    words = np.asarray(vocabulary, np.float32)
    if points.ndim != 2 or words.ndim != 2 or points.shape[1] != words.shape[1]:
        raise ValueError(
            f"Need (F, D) descriptors and (K, D) words, not {points.shape} and {words.shape}."
        )
    if not 1 <= count <= len(words):
        raise ValueError(f"Cannot take the {count} nearest of {len(words)} words.")
    # |x - w|^2 is least where x.w - |w|^2 / 2 is greatest, and x.w is one matrix product.
    offsets = 0.5 * np.einsum("ij,ij->i", words, words)
    nearest = np.empty((count, len(points)), np.intp)
    scores = np.empty((count, len(points)), np.float32)
    rows = max(256, _BLOCK_SCORES // len(words))
    for start in range(0, len(points), rows):
        block = slice(start, start + rows)
        products = words @ points[block].astype(np.float32, copy=False).T
        nearest[:, block], scores[:, block] = _best_rows(products, offsets, count)
    return nearest.T, scores.T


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
def _best_rows(
    scores: np.ndarray, offsets: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` best of ``scores - offsets[:, None]`` in each column, by vectorised insertion."""
    columns = scores.shape[1]
    best = np.full((count, columns), -np.inf, np.float32)
    index = np.zeros((count, columns), np.int32)
    for word in range(len(offsets)):
        row, offset = scores[word], offsets[word]
        for rank in range(count - 1, 0, -1):
            held, above = best[rank], best[rank - 1]
            held_index, above_index = index[rank], index[rank - 1]
            for i in range(columns):
                score, old, upper = row[i] - offset, held[i], above[i]
                old_index, upper_index = held_index[i], above_index[i]
                kept = np.int32(word) if score > old else old_index
                held_index[i] = upper_index if score > upper else kept
                held[i] = upper if score > upper else (score if score > old else old)
        held, held_index = best[0], index[0]
        for i in range(columns):
            score, old, old_index = row[i] - offset, held[i], held_index[i]
            held[i] = score if score > old else old
            held_index[i] = np.int32(word) if score > old else old_index
    return index, best


@njit(cache=True, nogil=True)
def _sum_by_owner(points: np.ndarray, owners: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    sums, counts = np.zeros((k, points.shape[1])), np.zeros(k, np.intp)
    for i in range(len(points)):
        total, point = sums[owners[i]], points[i]
        for j in range(len(point)):
            total[j] += point[j]
        counts[owners[i]] += 1
    return sums, counts
