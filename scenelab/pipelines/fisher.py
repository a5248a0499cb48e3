"""Fisher vectors of multi-scale RootSIFT. Settings come from cross-validation."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from scenelab.datasets import Dataset
from scenelab.descriptors import MIRRORED, sample_descriptors
from scenelab.images import load_image
from scenelab.mixture import fit_mixture
from scenelab.parallel import progress_bar, stack_rows
from scenelab.sift import dsift

STEPS = {3: 4, 5: 5, 8: 7, 12: 9}  # for each size; large patches overlap much, so fewer will do
STEP, DIMENSIONS, BANDS = 5, 78, 3  # another `step` scales all of those
_SAMPLES, _SAMPLED_IMAGES = 100_000, 500
_MIXTURE = "priors", "means", "variances"
_TEST_ROWS = 500  # in memory at a time


class FisherEncoder:
    """A PCA and a mixture, fitted to training images."""

    def __init__(
        self, code: Any, paths: Sequence[str], gaussians: int = 128, step: int = STEP
    ) -> None:
        self._use(code, step)
        some = paths[:: -(-len(paths) // _SAMPLED_IMAGES)]
        rows = sample_descriptors(lambda path: np.hstack(self._sift(path, 12)), some, _SAMPLES)
        places, descriptors = rows[:, :2], rows[:, 2:]
        mean, axes = (np.asarray(a, np.float32) for a in code.fit_pca(descriptors, DIMENSIONS))
        # Two more columns, for a descriptor's place in the image.
        self._axes = [np.pad(a, ((0, 0), (0, 2))) for a in (axes, axes[MIRRORED])]
        self._offset = mean @ self._axes[0]
        self.samples = self._points(places, descriptors)
        self.mixture = fit_mixture(self.samples, gaussians)

    def _use(self, code: Any, step: int) -> None:
        self._root_sift, self._fisher_vector, self._step = code.root_sift, code.fisher_vector, step

    def arrays(self) -> dict[str, np.ndarray]:
        """All that was fitted."""
        mixture = dict(zip(_MIXTURE, self.mixture, strict=True))
        return mixture | {"axes": np.array(self._axes), "offset": self._offset}

    @classmethod
    def from_arrays(cls, code: Any, arrays: Mapping[str, np.ndarray]) -> Self:
        encoder = cls.__new__(cls)
        encoder._use(code, STEP)
        encoder._axes, encoder._offset = list(arrays["axes"]), arrays["offset"]
        priors, means, variances = (arrays[name] for name in _MIXTURE)
        encoder.mixture = priors, means, variances
        return encoder

    def _sift(self, path: str, step: int) -> tuple[np.ndarray, np.ndarray]:
        """Each descriptor's (y, x) from -0.5 to 0.5, and its RootSIFT, from the top down."""
        image = load_image(path)
        grids = [
            dsift(image, -(-own * step // STEP), size, fast=True) for size, own in STEPS.items()
        ]
        frames, descriptors = map(np.concatenate, zip(*grids, strict=True))
        downward = frames[:, 0].argsort(stable=True)
        places = frames[downward] / np.array(image.shape, np.float32) - 0.5
        return places, np.asarray(self._root_sift(descriptors[downward]), np.float32)

    def _points(self, places: np.ndarray, descriptors: np.ndarray) -> np.ndarray:
        """A mirrored scene is the same scene, so every second descriptor is mirrored."""
        points = np.empty((len(places), len(self._offset)), np.float32)
        for first, axes in enumerate(self._axes):
            np.matmul(descriptors[first::2], axes, out=points[first::2])
        points -= self._offset
        points[:, -2:] = places
        points[1::2, -1] *= -1
        return points

    def _describe(self, path: str) -> np.ndarray:
        places, descriptors = self._sift(path, self._step)
        borders = np.searchsorted(places[:, 0], np.arange(1, BANDS) / BANDS - 0.5)
        bands = np.split(self._points(places, descriptors), borders)
        vectors = [self._fisher_vector(points, *self.mixture) for points in bands]
        return np.concatenate(vectors) / np.sqrt(BANDS)

    def encode(self, paths: Sequence[str]) -> np.ndarray:
        """One row of unit length an image: a Fisher vector for each of three level bands."""
        return stack_rows(self._describe, paths)


def span_coordinates(
    train_products: np.ndarray, test_products: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of N values that have these dot products with the N training rows.

    A linear SVM's weights lie in the span of its training rows, so it loses nothing by them.
    """
    basis = cholesky(train_products + 1e-3 * np.eye(len(train_products)), lower=True)
    return basis, solve_triangular(basis, test_products.T, lower=True).T


def linear_from_products(
    code: Any, train_products: np.ndarray, labels: Sequence[str], test_products: np.ndarray
) -> Sequence[str]:
    """Linear SVMs on long rows times 3, given the rows' dot products with the training rows."""
    train, test = span_coordinates(train_products, test_products)
    return code.svm_classify(3 * train, labels, 3 * test)  # times 3 is like C times 9


def dot_products(encoder: FisherEncoder, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Of the training rows, and then of the test rows, with each training row."""
    train = encoder.encode(data.train_paths)
    starts = progress_bar(range(0, len(data.test_paths), _TEST_ROWS), unit="block")
    products = [encoder.encode(data.test_paths[i : i + _TEST_ROWS]) @ train.T for i in starts]
    return train @ train.T, np.vstack(products)


def predict_with(encoder: FisherEncoder, code: Any, data: Dataset) -> Sequence[str]:
    train, test = dot_products(encoder, data)
    return linear_from_products(code, train, data.train_labels, test)


def fisher(code: Any, data: Dataset) -> Sequence[str]:
    return predict_with(FisherEncoder(code, data.train_paths), code, data)
