"""Whole methods, from image files to predicted labels, put together from a solution's functions."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scenelab.datasets import Dataset


def tiny_nn(code: Any, data: "Dataset") -> Sequence[str]:
    train, test = (code.get_tiny_images(paths) for paths in (data.train_paths, data.test_paths))
    return code.nearest_neighbor_classify(train, data.train_labels, test)


def _bags(code: Any, data: "Dataset") -> list[Any]:
    vocabulary = code.build_vocabulary(data.train_paths, 200)
    return [code.get_bags_of_sifts(p, vocabulary) for p in (data.train_paths, data.test_paths)]


def bow_nn(code: Any, data: "Dataset") -> Sequence[str]:
    train, test = _bags(code, data)
    return code.nearest_neighbor_classify(train, data.train_labels, test, metric="cityblock", k=5)


def bow_svm(code: Any, data: "Dataset") -> Sequence[str]:
    train, test = _bags(code, data)
    return code.svm_classify(train, data.train_labels, test)


PIPELINES: dict[str, Callable[[Any, "Dataset"], Sequence[str]]] = {
    "tiny-nn": tiny_nn,
    "bow-nn": bow_nn,
    "bow-svm": bow_svm,
}
