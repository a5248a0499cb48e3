"""Spatial pyramids, with a kernel codebook and GIST. Settings come from cross-validation."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from scenelab.datasets import Dataset
from scenelab.descriptors import MIRRORED, sift_grid
from scenelab.images import ImagePath, open_image
from scenelab.parallel import map_threads, stack_rows
from scenelab.sift import dsift
from scenelab.words import nearest_words

STEP, SIZE, WORDS = 5, 4, 600
SOFT_SIGMA = 3e3
GIST_SIDE, GIST_WEIGHT = 96, 0.2


def fine_vocabulary(paths: Sequence[str], size: int = WORDS, code: Any = None) -> np.ndarray:
    """Your own words, or those of `code`, and then their mirror images; `size` is even."""
    from scenelab.lesson import student

    half = np.asarray((code or student).build_vocabulary(paths, size // 2), np.float32)
    return np.vstack([half, half[:, MIRRORED]])


def pyramids(
    code: Any, paths: Sequence[str], vocabulary: np.ndarray, levels: int = 2, soft: bool = False
) -> np.ndarray:
    """One row an image. With `levels=0` it is a plain bag; `soft` adds the kernel codebook."""
    spatial_pyramid = code.spatial_pyramid
    kernel_codebook: Any = code.kernel_codebook if soft else None

    def describe(path: str) -> np.ndarray:
        points, descriptors, shape = sift_grid(path, STEP, SIZE)
        if soft:
            words, votes = map(np.asarray, kernel_codebook(descriptors, vocabulary, SOFT_SIGMA))
            points = points.repeat(words.shape[1], axis=0)
            return spatial_pyramid(
                points, words.ravel(), shape, len(vocabulary), levels, votes.ravel()
            )
        words = nearest_words(descriptors, vocabulary)
        return spatial_pyramid(points, words, shape, len(vocabulary), levels)

    return stack_rows(describe, paths)


class WordMap(NamedTuple):
    """An image's words and their places: the first three arguments of `spatial_pyramid`."""

    points: np.ndarray
    words: np.ndarray
    shape: tuple[int, ...]


def word_map(image: np.ndarray, vocabulary: np.ndarray) -> WordMap:
    points, descriptors = dsift(image, STEP, SIZE, fast=True)
    return WordMap(points, nearest_words(descriptors, vocabulary), image.shape)


def word_maps(paths: Sequence[str], vocabulary: np.ndarray) -> list[WordMap]:
    def describe(path: str) -> WordMap:
        points, descriptors, shape = sift_grid(path, STEP, SIZE)
        return WordMap(points, nearest_words(descriptors, vocabulary), shape)

    return map_threads(describe, paths, unit="image")


def pyramids_of(code: Any, maps: Sequence[WordMap], vocab_size: int, levels: int) -> np.ndarray:
    """Like `pyramids`, but quick, since the words are known."""
    spatial_pyramid = code.spatial_pyramid
    return stack_rows(lambda each: spatial_pyramid(*each, vocab_size, levels), maps)


def with_mirror_image(rows: np.ndarray, vocab_size: int = WORDS) -> np.ndarray:
    """Average pyramids of `fine_vocabulary` words with those of the mirrored images."""
    order, side = np.zeros(0, int), 1
    while len(order) < rows.shape[1]:
        bins = len(order) + np.arange(side * side * vocab_size).reshape(side, side, 2, -1)
        order, side = np.append(order, bins[:, ::-1, ::-1]), 2 * side
    return (rows + rows.take(order, axis=1)) / 2


def gist_input(path: ImagePath, side: int = GIST_SIDE) -> np.ndarray:
    """The whole image, squeezed into a float32 square."""
    return np.asarray(open_image(path).resize((side, side)), np.float32) / 255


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
    return with_mirror_image(pyramids(code, paths, vocabulary))


def pyramid(code: Any, data: Dataset) -> Sequence[str]:
    vocabulary = fine_vocabulary(data.train_paths, code=code)
    train, test = (pyramid_features(code, paths, vocabulary) for paths in data.splits)
    return kernel_predictions(code, train, data.train_labels, test)


def combined_features(code: Any, paths: Sequence[str], vocabulary: np.ndarray) -> np.ndarray:
    histograms = with_mirror_image(pyramids(code, paths, vocabulary, soft=True))
    return np.asarray(code.append_gist(histograms, gists(code, paths), GIST_WEIGHT), np.float32)


def combined(code: Any, data: Dataset) -> Sequence[str]:
    vocabulary = fine_vocabulary(data.train_paths, code=code)
    train, test = (combined_features(code, paths, vocabulary) for paths in data.splits)
    return kernel_predictions(code, train, data.train_labels, test)
