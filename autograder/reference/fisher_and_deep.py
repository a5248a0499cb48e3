"""Notebook 04 (bonus): Fisher vectors and deep features."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from scenelab.images import IMAGENET_MEAN, IMAGENET_STD, open_image
from scenelab.mixture import soft_sums
from scenelab.parallel import progress_bar


def root_sift(descriptors: np.ndarray) -> np.ndarray:
    """Scale each descriptor to unit sum, and then take the square root of each value.

    Parameters
    ----------
    descriptors : (F, 128) array
        uint8 or float. A row of zeros stays zeros. Leave it unchanged.

    Returns
    -------
    (F, 128) float array
        As float32, it makes everything after it twice as fast.
    """
    ### BEGIN SOLUTION
    values = descriptors.astype(np.float32)
    row_sums = np.einsum("ij->i", values)
    values /= np.maximum(row_sums, 1e-6)[:, None]
    return np.sqrt(values, out=values)
    ### END SOLUTION


def fit_pca(points: np.ndarray, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
    """Find the directions in which the points vary most.

    ``(points - mean) @ axes`` is then the reduced points. You may use ``np.linalg.eigh``,
    ``np.linalg.svd`` or scikit-learn's ``PCA``.

    Parameters
    ----------
    points : (F, D) array
        Leave it unchanged.
    dimensions : int

    Returns
    -------
    mean : (D,) array
    axes : (D, dimensions) array
        Columns of unit length, from the largest variance down. Either sign will do.
    """
    ### BEGIN SOLUTION
    _, vectors = np.linalg.eigh(np.cov(points, rowvar=False))
    return points.mean(axis=0), vectors[:, ::-1][:, :dimensions]
    ### END SOLUTION


def fisher_vector(
    points: np.ndarray, priors: np.ndarray, means: np.ndarray, variances: np.ndarray
) -> np.ndarray:
    """Describe a set of points by how they pull on each Gaussian of a mixture.

    With q the posterior of Gaussian k for point x, and z = (x - mean_k) / sqrt(variance_k)::

        first[k]  = sum(q * z)          / (F * sqrt(prior_k))
        second[k] = sum(q * (z**2 - 1)) / (F * sqrt(2 * prior_k))

    Flatten `first`, then `second`, each Gaussian by Gaussian. Replace each value v by
    sign(v) * sqrt(abs(v)), and then scale the whole to unit length. Both sums follow from what
    ``soft_sums`` above returns, which is far quicker than a loop.

    Parameters
    ----------
    points : (F, D) array
        With F = 0, return zeros. Leave all inputs unchanged.
    priors : (K,) array
    means, variances : (K, D) arrays

    Returns
    -------
    (2 * K * D,) float array
    """
    ### BEGIN SOLUTION
    s0, s1, s2 = soft_sums(points, priors, means, variances)  # sum(q), sum(q * x), sum(q * x**2)
    first = (s1 - s0 * means) / np.sqrt(variances * priors[:, None])
    squared_offsets = s2 - 2 * means * s1 + s0 * means**2  # sum(q * (x - mean)**2), multiplied out
    second = (squared_offsets / variances - s0) / np.sqrt(2 * priors[:, None])
    vector = np.concatenate([first, second], axis=None)  # 1 / F would cancel below
    vector = np.sign(vector) * np.sqrt(np.abs(vector))
    return vector / max(np.linalg.norm(vector), 1e-12)
    ### END SOLUTION


def deep_features(
    image_paths: Sequence[str], network: Any, side: int = 224, batch_size: int = 32
) -> np.ndarray:
    """Describe each image by what a pretrained network makes of it.

    1. Read it with ``open_image(path, color=True)``, which gives a Pillow image with values from
       0 to 255, and resize all of it to `side` x `side`.
    2. Scale it to 0-1, subtract ``IMAGENET_MEAN`` and divide by ``IMAGENET_STD``.
    3. Run the network on ``best_device()``, in evaluation mode and without gradients, on at most
       `batch_size` images at a time. Nothing in the network may change.
    4. Scale each row to unit length.

    Parameters
    ----------
    image_paths : list of N str
    network : torch.nn.Module
        Takes a float32 tensor of shape (B, 3, side, side) and returns (B, D).
    side, batch_size : int

    Returns
    -------
    (N, D) float array
    """
    import torch  # here, so that Fisher vectors work without PyTorch

    from scenelab.networks import best_device

    ### BEGIN SOLUTION
    device = best_device()
    network = network.to(device).eval()
    rows = []
    for start in progress_bar(range(0, len(image_paths), batch_size), unit="batch"):
        paths = image_paths[start : start + batch_size]
        pixels = np.array([open_image(path, color=True).resize((side, side)) for path in paths])
        batch = torch.tensor((pixels / 255 - IMAGENET_MEAN) / IMAGENET_STD, dtype=torch.float32)
        with torch.no_grad():
            outputs = network(batch.permute(0, 3, 1, 2).to(device))
        rows.append(torch.nn.functional.normalize(outputs).cpu().numpy())
    return np.concatenate(rows)
    ### END SOLUTION
