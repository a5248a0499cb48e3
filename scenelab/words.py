"""Cluster descriptors into visual words, and find each descriptor's nearest word."""

import numpy as np
from numpy.typing import ArrayLike

from scenelab.parallel import core_count, libraries_on_one_thread, map_threads

_BLOCK = 4096  # points at a time
_ROUGH_SAMPLE = 100  # points a centre, in k-means's early iterations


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
    return _search(descriptors, vocabulary, 1)[0][:, 0]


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
    words, squares = _search(descriptors, vocabulary, count)
    return words, np.sqrt(squares, dtype=float)


def _search(
    descriptors: ArrayLike, vocabulary: ArrayLike, count: int
) -> tuple[np.ndarray, np.ndarray]:
    from scenelab.kernels.words import remembered_index, search

    points, words = np.asarray(descriptors), np.asarray(vocabulary)
    if points.ndim != 2 or words.ndim != 2 or not 0 < points.shape[1] == words.shape[1]:
        raise ValueError(
            f"Need (F, D) descriptors and (K, D) words, not {points.shape} and {words.shape}."
        )
    if not 1 <= count <= len(words):
        raise ValueError(f"Cannot take the {count} nearest of {len(words)} words.")
    index = remembered_index(words)
    if len(points) <= _BLOCK:
        return search(points, index, count)
    nearest, squares = zip(*(search(part, index, count) for part in _blocks(points)), strict=True)
    return np.concatenate(nearest), np.concatenate(squares)


def _blocks(points: np.ndarray) -> list[np.ndarray]:
    return np.array_split(points, 1 + len(points) // _BLOCK)


def kmeans(points: ArrayLike, k: int, *, iterations: int = 10, seed: int = 0) -> np.ndarray:
    """Cluster by Lloyd's algorithm, starting from k of the points.

    The first half of the iterations only moves the centres roughly into place, and so uses no more
    than 100 points a centre.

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
    from scenelab.kernels.words import as_points

    points = as_points(np.asarray(points))
    if points.ndim != 2 or not 1 <= k <= len(points):
        raise ValueError(
            f"k-means for {k} centres needs an (F, D) array with F >= {k}, not {points.shape}."
        )
    if not np.isfinite(points).all():
        raise ValueError("The points hold NaN or infinite values.")
    rng = np.random.default_rng(seed)
    centres = points[rng.choice(len(points), k, replace=False)].astype(np.float32)
    sample = points
    if len(points) > _ROUGH_SAMPLE * k:
        sample = points[rng.choice(len(points), _ROUGH_SAMPLE * k, replace=False)]
    with libraries_on_one_thread():  # whose idle threads would spin on the cores that ours need
        for done in range(iterations):
            chosen = sample if done < iterations // 2 else points
            _move_centres(chosen, centres, restart_unused=done < iterations - 1)
    return centres


def _move_centres(points: np.ndarray, centres: np.ndarray, *, restart_unused: bool) -> None:
    """One of Lloyd's iterations, in place. Unused centres restart at the worst-served points."""
    from scenelab.kernels.words import index_of, search

    index, k = index_of(centres), len(centres)
    parts = map_threads(lambda part: search(part, index, 1)[0], _blocks(points))
    owners = np.concatenate(parts).ravel()
    sums, counts = _sums_by_owner(points, owners, k), np.bincount(owners, minlength=k)
    used = counts > 0
    centres[used] = sums[used] / counts[used, None]
    if restart_unused and not used.all():
        errors = np.square(points - centres[owners]).sum(axis=1)
        centres[~used] = points[np.argsort(errors)[used.sum() - k :]]


def _sums_by_owner(points: np.ndarray, owners: np.ndarray, k: int) -> np.ndarray:
    """Each thread takes some of the owners, so the sums do not depend on how many there are."""
    from scenelab.kernels.words import add_to_owners

    sums, each = np.zeros((k, points.shape[1])), -(-k // core_count())
    map_threads(lambda i: add_to_owners(points, owners, i, sums[i : i + each]), range(0, k, each))
    return sums
