"""Tiny images and bags of words. `code` is anything with a solution's functions as attributes."""

from collections.abc import Sequence
from typing import Any

from scenelab.datasets import Dataset

WORDS = 200


def tiny_nn(code: Any, data: Dataset) -> Sequence[str]:
    train, test = map(code.get_tiny_images, data.splits)
    return code.nearest_neighbor_classify(train, data.train_labels, test)


def bags(code: Any, data: Dataset, vocab_size: int = WORDS) -> list[Any]:
    """The training and the test images' histograms, in a vocabulary from the training images."""
    vocabulary = code.build_vocabulary(data.train_paths, vocab_size)
    return [code.get_bags_of_sifts(paths, vocabulary) for paths in data.splits]


def bow_nn(code: Any, data: Dataset) -> Sequence[str]:
    train, test = bags(code, data)
    return code.nearest_neighbor_classify(train, data.train_labels, test, metric="cityblock", k=5)


def bow_svm(code: Any, data: Dataset) -> Sequence[str]:
    train, test = bags(code, data)
    return code.svm_classify(train, data.train_labels, test)
