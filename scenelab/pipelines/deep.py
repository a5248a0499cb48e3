"""A frozen pretrained network, and linear SVMs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from scenelab.datasets import Dataset
from scenelab.networks import DinoV2


def deep(code: Any, data: Dataset) -> Sequence[str]:
    network = DinoV2()
    train, test = (np.asarray(code.deep_features(paths, network)) for paths in data.splits)
    return code.svm_classify(3 * train, data.train_labels, 3 * test)  # which is like C times 9
