"""An experiment: how accuracy grows with the number of views, for each way to pool them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from scenelab.datasets import Dataset
from scenelab.metrics import mean_accuracy
from scenelab.parallel import progress_bar
from scenelab.pipelines.multiview import plain_classify

COUNTS = (1, 2, 3, 4, 6, 12)


def view_features(backbone: torch.nn.Module, views: Tensor) -> Tensor:
    """(N, V, C, H, W) views to each one's (N, V, F) features, in main memory."""
    device = next(backbone.eval().parameters()).device
    with torch.no_grad():
        rows = [
            backbone(block.to(device)).cpu()
            for block in progress_bar(views.flatten(0, 1).split(48), unit="batch")
        ]
    return torch.vstack(rows).view(len(views), views.shape[1], -1)


def spread_views(features: Tensor, count: int) -> Tensor:
    """So many of each object's views, evenly spaced, from a random first one."""
    objects, views = features.shape[:2]
    first = np.random.default_rng(0).integers(views, size=(objects, 1))
    chosen = (first + np.arange(count) * views // count) % views
    return features[np.arange(objects)[:, None], chosen]


def accuracy_by_views(
    code: Any, data: Dataset, train: Tensor, test: Tensor
) -> dict[str, dict[int, float]]:
    """For each pooling and number of views, the accuracy of a linear classifier made for it."""

    def accuracy(mode: str, count: int) -> float:
        known, unknown = (code.view_pool(spread_views(f, count), mode) for f in (train, test))
        predicted = plain_classify(known.numpy(), data.train_labels, unknown.numpy())
        return mean_accuracy(data.test_labels, predicted)

    counts = [count for count in COUNTS if count <= train.shape[1]]
    return {mode: {count: accuracy(mode, count) for count in counts} for mode in ("mean", "max")}
