"""Gaussian mixtures with diagonal covariances."""

import numpy as np
from numpy.typing import ArrayLike

from scenelab.parallel import map_threads, progress_bar
from scenelab.words import kmeans

Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]


def soft_sums(
    points: ArrayLike, priors: ArrayLike, means: ArrayLike, variances: ArrayLike
) -> Arrays:
    """For each Gaussian k, the sums over all points x of q, q x and q x**2.

    q is the posterior probability that x came from Gaussian k; a point's K values sum to 1.

    Parameters
    ----------
    points : (F, D) array
    priors : (K,) array
    means, variances : (K, D) arrays

    Returns
    -------
    s0 : (K, 1) array
    s1, s2 : (K, D) arrays
    """
    from scenelab.kernels.mixture import shared_sums

    points = np.require(points, np.float32, ["C", "W", "A"])
    priors, means, variances = (np.asarray(part, float) for part in (priors, means, variances))
    if points.ndim != 2 or not means.shape == variances.shape == (len(priors), points.shape[1]):
        raise ValueError(
            f"Need (F, D) points, (K,) priors and (K, D) means and variances, not {points.shape}, "
            f"{priors.shape}, {means.shape} and {variances.shape}."
        )
    # A log-likelihood is linear in (x, x**2, 1), so one matrix product gives them all.
    bias = np.log(priors) - 0.5 * (np.log(variances) + means**2 / variances).sum(axis=1)
    sums = shared_sums(points, np.vstack([(means / variances).T, (-0.5 / variances).T, bias]))
    width = points.shape[1]
    return sums[:, -1:], sums[:, :width], sums[:, width:-1]


def fit_mixture(points: ArrayLike, k: int, *, iterations: int = 15, seed: int = 0) -> Arrays:
    """Fit k Gaussians to (F, D) points by expectation-maximisation, starting from k-means.

    Returns
    -------
    priors : (k,) array
    means, variances : (k, D) arrays
    """
    points = np.ascontiguousarray(points, np.float32)
    spread = points.var(axis=0, dtype=float) + 1e-12
    mixture = np.full(k, 1 / k), kmeans(points, k, seed=seed), np.tile(spread / 2, (k, 1))
    parts = np.array_split(points, -(-len(points) // 16_384))
    for _ in progress_bar(range(iterations)):
        sums = map_threads(lambda part: soft_sums(part, *mixture), parts)  # noqa: B023
        s0, s1, s2 = (np.sum(terms, axis=0) for terms in zip(*sums, strict=True))
        s0 += 1e-6
        means = s1 / s0
        # The floor keeps a Gaussian from collapsing onto identical points, as flat patches are.
        mixture = s0[:, 0] / s0.sum(), means, np.maximum(s2 / s0 - means**2, 0.02 * spread)
    return mixture
