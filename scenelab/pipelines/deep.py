"""A frozen pretrained network, and linear SVMs."""

from collections.abc import Sequence
from typing import Any

from scenelab.datasets import Dataset
from scenelab.networks import DINO_V2, pretrained


def deep(code: Any, data: Dataset) -> Sequence[str]:
    network = pretrained(DINO_V2, img_size=224)
    train, test = (code.deep_features(paths, network) for paths in data.splits)
    return code.svm_classify(train, data.train_labels, test)
