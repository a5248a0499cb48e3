"""Notebook 03's experiments: what each addition is worth, alone and with the others."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from scenelab.datasets import Dataset
from scenelab.images import load_image
from scenelab.parallel import progress_bar, stack_rows
from scenelab.pipelines.fisher import span_coordinates
from scenelab.pipelines.pyramids import (
    GIST_WEIGHT,
    SIZE,
    SOFT_SIGMA,
    STEP,
    WordMap,
    folded,
    gists,
    pyramids,
    pyramids_of,
    with_mirror_image,
)
from scenelab.sift import dsift

type Score = tuple[float, float]  # the mean and the spread from cross-validation


def _short_roots(rows: Any, train_count: int) -> np.ndarray:
    """Square roots of the rows, rotated into at most as many columns as there are training rows."""
    roots = np.sqrt(np.asarray(rows, np.float32))
    if roots.shape[1] <= train_count:
        return roots.astype(float)  # or scikit-learn converts them for every machine
    train, rest = roots[:train_count], roots[train_count:]
    return np.vstack(span_coordinates(train @ train.T, rest @ train.T))


def validate_linear(code: Any, rows: Any, labels: Sequence[str]) -> Score:
    """Cross-validate linear SVMs on the square roots of rows that sum to 1."""
    return code.cross_validate(code.svm_classify, _short_roots(rows, len(labels)), labels)


def validate_kernel(code: Any, kernel: Any, labels: Sequence[str]) -> Score:
    """Cross-validate kernel SVMs. Each fold is cut from one (N, N) kernel matrix."""
    kernel = np.asarray(kernel)

    def classify(train: np.ndarray, train_labels: Sequence[str], test: np.ndarray) -> Sequence[str]:
        known, unknown = (kernel[np.ix_(rows[:, 0], train[:, 0])] for rows in (train, test))
        return code.kernel_svm_classify(known, train_labels, unknown)

    return code.cross_validate(classify, np.arange(len(labels))[:, None], labels)


def hard_and_soft(
    code: Any, data: Dataset, vocabulary: np.ndarray, counts: Sequence[int | None]
) -> dict[str, dict[str, Score]]:
    """Cross-validate bags of so many random descriptors an image; None means all of them."""
    kernel_codebook, size = code.kernel_codebook, len(vocabulary)

    def bags_of(i: int) -> np.ndarray:
        _, descriptors = dsift(load_image(data.train_paths[i]), STEP, SIZE, fast=True)
        shuffled = np.random.default_rng(i).permutation(descriptors)
        words, votes = map(np.asarray, kernel_codebook(shuffled, vocabulary, SOFT_SIGMA))
        hard = [np.bincount(words[:n, 0], minlength=size) for n in counts]
        soft = [np.bincount(words[:n].ravel(), votes[:n].ravel(), size) for n in counts]
        return np.array([hard, soft]) / np.sum(hard, axis=1)[:, None].clip(1)

    bags = stack_rows(bags_of, range(len(data.train_paths)))
    return {
        kind: {
            str(count or "all"): validate_linear(code, bags[:, k, column], data.train_labels)
            for column, count in enumerate(counts)
        }
        for k, kind in enumerate(("hard assignment", "soft assignment"))
    }


class _Features:
    """The rows that the trials use. What takes a pass over the images is computed once."""

    def __init__(self, code: Any, paths: Sequence[str], vocabulary: np.ndarray) -> None:
        self._code, self._paths, self.vocabulary = code, paths, vocabulary

    @cached_property
    def pyramid(self) -> np.ndarray:
        return pyramids(self._code, self._paths, self.vocabulary)

    @cached_property
    def _soft_pyramid(self) -> np.ndarray:
        return pyramids(self._code, self._paths, self.vocabulary, soft=True)

    @cached_property
    def gists(self) -> np.ndarray:
        return gists(self._code, self._paths)

    @property
    def bag(self) -> np.ndarray:
        return 4 * self.pyramid[:, : len(self.vocabulary)]  # level 0 has a quarter of the weight

    @property
    def soft_bag(self) -> np.ndarray:
        return 4 * self._soft_pyramid[:, : len(self.vocabulary)]

    @property
    def bag_and_gist(self) -> np.ndarray:
        return self._code.append_gist(self.bag, self.gists, GIST_WEIGHT)

    @property
    def mirrored_bag(self) -> np.ndarray:
        return with_mirror_image(self.bag, len(self.vocabulary))

    @cached_property
    def everything(self) -> np.ndarray:
        histograms = folded(self._soft_pyramid, len(self.vocabulary))
        return np.asarray(self._code.append_gist(histograms, self.gists, GIST_WEIGHT), np.float32)


# Each trial's rows, as an attribute of _Features, and its kernel.
_TRIALS = {
    "plain bag, linear SVM": ("bag", "linear"),
    "+ spatial pyramid": ("pyramid", "linear"),
    "+ kernel codebook": ("soft_bag", "linear"),
    "+ GIST": ("bag_and_gist", "linear"),
    "+ mirror image": ("mirrored_bag", "linear"),
    "+ RBF kernel": ("bag", "rbf"),
    "+ intersection kernel": ("bag", "intersection"),
    "all features, linear SVM": ("everything", "linear"),
    "all features, RBF": ("everything", "rbf"),
    "all features, intersection": ("everything", "intersection"),
}


class Ablation:
    """Ten trials. Only `predict` reads the test images; `sigma` is the RBF kernel's."""

    def __init__(self, code: Any, data: Dataset, vocabulary: np.ndarray, sigma: float) -> None:
        self._code, self._labels, self._sigma = code, data.train_labels, sigma
        self._train, self._test = (_Features(code, paths, vocabulary) for paths in data.splits)
        self._train_kernels: dict[str, np.ndarray] = {}

    def reuse(self, maps: Sequence[WordMap], gists: np.ndarray | None = None) -> None:
        """Take the training images' words, and perhaps their GIST, from earlier experiments."""
        self._train.pyramid = pyramids_of(self._code, maps, len(self._train.vocabulary), 2)
        if gists is not None:
            self._train.gists = gists

    def _kernel(self, name: str, features: _Features) -> np.ndarray:
        feature, kind = _TRIALS[name]
        rows, train = getattr(features, feature), getattr(self._train, feature)
        if kind == "rbf":
            rows, train = np.sqrt(rows), np.sqrt(train)
        return np.asarray(self._code.kernel_matrix(rows, train, kind, self._sigma))

    def _train_kernel(self, name: str) -> np.ndarray:
        if name not in self._train_kernels:
            self._train_kernels[name] = self._kernel(name, self._train)
        return self._train_kernels[name]

    def _validate(self, name: str) -> Score:
        feature, kind = _TRIALS[name]
        if kind == "linear":
            return validate_linear(self._code, getattr(self._train, feature), self._labels)
        return validate_kernel(self._code, self._train_kernel(name), self._labels)

    def validate(self) -> dict[str, Score]:
        """Cross-validate every trial on the training images."""
        return {name: self._validate(name) for name in progress_bar(_TRIALS, unit="trial")}

    def predict(self, name: str) -> Sequence[str]:
        """Train one trial on all the training images, and label the test images."""
        (feature, kind), count = _TRIALS[name], len(self._labels)
        if kind == "linear":
            both = np.vstack([getattr(split, feature) for split in (self._train, self._test)])
            rows = _short_roots(both, count)
            return self._code.svm_classify(rows[:count], self._labels, rows[count:])
        train, test = self._train_kernel(name), self._kernel(name, self._test)
        return self._code.kernel_svm_classify(train, self._labels, test)


class Trial(NamedTuple):
    validated: float  # the mean from cross-validation
    predicted: Sequence[str]  # for the test images


def ablation(code: Any, data: Dataset, vocabulary: np.ndarray, sigma: float) -> dict[str, Trial]:
    """Every trial with its predictions, as older copies of notebook 03 ask for them."""
    trials = Ablation(code, data, vocabulary, sigma)
    return {
        name: Trial(mean, trials.predict(name)) for name, (mean, _) in trials.validate().items()
    }
