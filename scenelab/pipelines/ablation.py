"""What each of notebook 03's additions is worth, alone and with the others."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from scenelab.datasets import Dataset
from scenelab.parallel import progress_bar
from scenelab.pipelines.pyramids import GIST_WEIGHT, gists, pyramids, with_mirror_image


class Trial(NamedTuple):
    validated: float  # the mean from cross-validation
    predicted: Sequence[str]  # for the test images


def validate_kernel(code: Any, kernel: Any, labels: Sequence[str]) -> tuple[float, float]:
    """Cross-validate kernel SVMs. Each fold is cut from one (N, N) kernel matrix."""
    kernel = np.asarray(kernel)

    def classify(train: np.ndarray, train_labels: Sequence[str], test: np.ndarray) -> Sequence[str]:
        known, unknown = (kernel[np.ix_(rows[:, 0], train[:, 0])] for rows in (train, test))
        return code.kernel_svm_classify(known, train_labels, unknown)

    return code.cross_validate(classify, np.arange(len(labels))[:, None], labels)


def _variants(code: Any, paths: list[str], words: np.ndarray) -> Iterator[tuple[str, Any, str]]:
    """Each trial's name, rows and kernel."""
    hard, gist = pyramids(code, paths, words), gists(code, paths)
    bags = 4 * hard[:, : len(words)]  # level 0
    yield f"{len(words)} words, linear SVM", bags, "linear"
    yield "+ spatial pyramid", hard, "linear"
    del hard
    soft = pyramids(code, paths, words, soft=True)
    yield "+ kernel codebook", 4 * soft[:, : len(words)], "linear"
    yield "+ GIST", code.append_gist(bags, gist, GIST_WEIGHT), "linear"
    yield "+ mirror image", with_mirror_image(bags, len(words)), "linear"
    yield "+ RBF kernel", bags, "rbf"
    yield "+ intersection kernel", bags, "intersection"
    everything = code.append_gist(with_mirror_image(soft, len(words)), gist, GIST_WEIGHT)
    for kind, name in (("linear", "linear SVM"), ("rbf", "RBF"), ("intersection", "intersection")):
        yield f"all features, {name}", everything, kind


def ablation(code: Any, data: Dataset, vocabulary: np.ndarray, sigma: float) -> dict[str, Trial]:
    """The linear and the RBF kernel see square-rooted rows, which have unit length."""
    count, labels = len(data.train_paths), data.train_labels
    variants = _variants(code, data.train_paths + data.test_paths, vocabulary)
    trials = {}
    for name, rows, kind in progress_bar(variants, total=10, unit="trial"):
        rows = np.asarray(rows, np.float32) if kind == "intersection" else np.sqrt(rows)
        if kind == "linear":
            kernel = rows @ rows[:count].T
        else:
            kernel = np.asarray(code.kernel_matrix(rows, rows[:count], kind, sigma))
        predicted = code.kernel_svm_classify(kernel[:count], labels, kernel[count:])
        trials[name] = Trial(validate_kernel(code, kernel[:count], labels)[0], predicted)
    return trials
