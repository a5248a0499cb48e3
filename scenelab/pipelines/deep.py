"""A frozen pretrained network, and linear SVMs."""

from collections.abc import Sequence
from typing import Any

from scenelab.datasets import Dataset
from scenelab.networks import DinoV2


def deep(code: Any, data: Dataset) -> Sequence[str]:
    network = DinoV2()
    train, test = (code.deep_features(paths, network) for paths in data.splits)
    return code.svm_classify(train, data.train_labels, test)
