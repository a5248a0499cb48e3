"""Spatial pyramids, with a kernel codebook and GIST. Settings come from cross-validation."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from scenelab.datasets import Dataset
from scenelab.descriptors import MIRRORED
from scenelab.images import ImagePath, as_floats, load_image, map_images, open_image
from scenelab.parallel import stack_rows
from scenelab.sift import dsift
from scenelab.words import nearest_words

STEP, SIZE, WORDS = 5, 4, 600
SOFT_SIGMA = 3e3
GIST_SIDE, GIST_WEIGHT = 96, 0.2
# For `combined`: each pyramid's step and size, and then the side and the share of its GIST.
_GRIDS, _WHITENED_SIDE, _WHITENED_WEIGHT = ((STEP, SIZE), (8, 8)), 64, 0.4


def fine_vocabulary(paths: Sequence[str], size: int = WORDS, code: Any = None) -> np.ndarray:
    """Your own words, or those of `code`, and then their mirror images; `size` is even."""
    from scenelab.lesson import student

    half = np.asarray((code or student).build_vocabulary(paths, size // 2), np.float32)
    return np.vstack([half, half[:, MIRRORED]])


def _pyramid_maker(
    code: Any, vocabulary: np.ndarray, levels: int = 2, soft: bool = False
) -> Callable[[np.ndarray, int, int], np.ndarray]:
    """A function of an image, a step and a size."""
    spatial_pyramid = code.spatial_pyramid
    kernel_codebook: Any = code.kernel_codebook if soft else None

    def describe(image: np.ndarray, step: int, size: int) -> np.ndarray:
        points, descriptors = dsift(image, step, size, fast=True)
        settings = image.shape, len(vocabulary), levels
        if not soft:
            return spatial_pyramid(points, nearest_words(descriptors, vocabulary), *settings)
        words, votes = map(np.asarray, kernel_codebook(descriptors, vocabulary, SOFT_SIGMA))
        points = points.repeat(words.shape[1], axis=0)
        return spatial_pyramid(points, words.ravel(), *settings, votes.ravel())

    return describe


def pyramids(
    code: Any, paths: Sequence[str], vocabulary: np.ndarray, levels: int = 2, soft: bool = False
) -> np.ndarray:
    """One row an image. With `levels=0` it is a plain bag; `soft` adds the kernel codebook."""
    describe = _pyramid_maker(code, vocabulary, levels, soft)
    return stack_rows(lambda path: describe(load_image(path), STEP, SIZE), paths)


class WordMap(NamedTuple):
    """An image's words and their places: the first three arguments of `spatial_pyramid`."""

    points: np.ndarray
    words: np.ndarray
    shape: tuple[int, ...]


def word_map(image: np.ndarray, vocabulary: np.ndarray) -> WordMap:
    points, descriptors = dsift(image, STEP, SIZE, fast=True)
    return WordMap(points, nearest_words(descriptors, vocabulary), image.shape)


def word_maps(paths: Sequence[str], vocabulary: np.ndarray) -> list[WordMap]:
    return map_images(lambda image: word_map(image, vocabulary), paths)


def pyramids_of(code: Any, maps: Sequence[WordMap], vocab_size: int, levels: int) -> np.ndarray:
    """Like `pyramids`, but quick, since the words are known."""
    spatial_pyramid = code.spatial_pyramid
    return stack_rows(lambda each: spatial_pyramid(*each, vocab_size, levels), maps)


@cache
def _mirror_bins(width: int, vocab_size: int) -> np.ndarray:
    """Where each value of a pyramid of `fine_vocabulary` words goes when the image is mirrored."""
    order, side = np.zeros(0, int), 1
    while len(order) < width:
        bins = len(order) + np.arange(side * side * vocab_size).reshape(side, side, 2, -1)
        order, side = np.append(order, bins[:, ::-1, ::-1]), 2 * side
    return order


def with_mirror_image(rows: np.ndarray, vocab_size: int = WORDS) -> np.ndarray:
    """Average pyramids of `fine_vocabulary` words with those of the mirrored images."""
    return (rows + rows.take(_mirror_bins(rows.shape[1], vocab_size), axis=1)) / 2


def folded(rows: np.ndarray, vocab_size: int = WORDS) -> np.ndarray:
    """Like `with_mirror_image`, in half the columns: each is added to its mirror image."""
    order = _mirror_bins(np.shape(rows)[-1], vocab_size)
    kept = np.flatnonzero(np.arange(len(order)) < order)
    return np.take(rows, kept, axis=-1) + np.take(rows, order[kept], axis=-1)


def gist_input(path: ImagePath, side: int = GIST_SIDE) -> np.ndarray:
    """The whole image, squeezed into a float32 square."""
    return as_floats(open_image(path).resize((side, side)))


def gists(code: Any, paths: Sequence[str]) -> np.ndarray:
    gist, filters = code.gist, np.asarray(code.gabor_filters(GIST_SIDE), np.float32)
    return stack_rows(lambda path: gist(gist_input(path), filters), paths)


def kernel_predictions(
    code: Any,
    train: np.ndarray,
    labels: Sequence[str],
    test: np.ndarray,
    kind: str = "intersection",
    sigma: float = 1.0,
) -> Sequence[str]:
    kernels = [np.asarray(code.kernel_matrix(rows, train, kind, sigma)) for rows in (train, test)]
    return code.kernel_svm_classify(kernels[0], labels, kernels[1])


def pyramid_features(code: Any, paths: Sequence[str], vocabulary: np.ndarray) -> np.ndarray:
    describe = _pyramid_maker(code, vocabulary)
    return stack_rows(lambda path: folded(describe(load_image(path), STEP, SIZE)), paths)


def pyramid(code: Any, data: Dataset) -> Sequence[str]:
    vocabulary = fine_vocabulary(data.train_paths, code=code)
    train, test = (pyramid_features(code, paths, vocabulary) for paths in data.splits)
    return kernel_predictions(code, train, data.train_labels, test)


def _whitened(image: np.ndarray) -> np.ndarray:
    """With even lighting and contrast, as Oliva and Torralba prepare an image for GIST."""
    from scipy.ndimage import gaussian_filter

    detail, reach = np.log1p(255 * image), len(image) / 16
    detail -= gaussian_filter(detail, reach)
    return detail / (0.2 + np.sqrt(gaussian_filter(detail**2, reach)))


def combined_features(code: Any, paths: Sequence[str], vocabulary: np.ndarray) -> np.ndarray:
    """Square roots of soft pyramids of small and of large patches, and GIST. All are mirrored."""
    pyramid_of = _pyramid_maker(code, vocabulary, soft=True)
    gist, filters = code.gist, np.asarray(code.gabor_filters(_WHITENED_SIDE), np.float32)
    append_gist = code.append_gist

    def describe(path: str) -> np.ndarray:
        image = as_floats(picture := open_image(path))
        roots = np.sqrt([folded(pyramid_of(image, *grid)) for grid in _GRIDS])
        roots /= np.maximum(len(_GRIDS) * roots.sum(axis=1, keepdims=True), 1e-12)
        small = _whitened(as_floats(picture.resize((_WHITENED_SIDE, _WHITENED_SIDE))))
        energy = np.reshape(gist(small, filters), (4, 8, 4, 4))  # scale, angle, row, column
        energy = energy + energy[:, -np.arange(8), :, ::-1]
        return append_gist(roots.reshape(1, -1), energy.reshape(1, -1), _WHITENED_WEIGHT)[0]

    return stack_rows(describe, paths)


def combined(code: Any, data: Dataset) -> Sequence[str]:
    vocabulary = fine_vocabulary(data.train_paths, code=code)
    train, test = (combined_features(code, paths, vocabulary) for paths in data.splits)
    return kernel_predictions(code, train, data.train_labels, test)
