"""Tiny networks that take the place of real ones in checks, and note how they are used."""

from collections import defaultdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn


class QuadrantMeans(nn.Module):
    """In evaluation mode, an image's mean in each channel and quadrant: 12 values."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(3)
        self.seen: dict[str, list[Any]] = defaultdict(list)

    def forward(self, images: Tensor) -> Tensor:
        self.seen["shapes"].append(list(images.shape))
        self.seen["training"].append(self.training)
        self.seen["gradients"].append(torch.is_grad_enabled() and self.norm.weight.requires_grad)
        return nn.functional.adaptive_avg_pool2d(self.norm(images), 2).flatten(1)


class _Backbone(nn.Module):
    """Batch norm alone. The last value of a view is its object's number, which passes through."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(size)

    def forward(self, images: Tensor) -> Tensor:
        values = images.flatten(1)
        return torch.cat([self.norm(values[:, :-1]), values[:, -1:]], dim=1)


class _Classifier(nn.Module):
    """Logs each row: call, object, predicted class, training mode, learned from, old gradient."""

    def __init__(self, size: int, classes: int) -> None:
        super().__init__()
        self.dense = nn.Linear(size, classes)
        for values in self.dense.parameters():
            nn.init.zeros_(values)
        self.log: list[list[int]] = []

    def forward(self, descriptors: Tensor) -> Tensor:
        scores, call = self.dense(descriptors[:, :-1]), len(self.log)
        pairs = zip(descriptors[:, -1].round().tolist(), scores.argmax(1).tolist(), strict=True)
        rows = [[call, number, guess, self.training, False, False] for number, guess in pairs]
        self.log += rows

        def on_backward(_: Tensor) -> None:
            old = self.dense.bias.grad
            for row in rows:
                row[4:] = True, old is not None and bool(old.any())

        if scores.requires_grad:
            scores.register_hook(on_backward)
        return scores.clone()


class StandInMvcnn(nn.Module):
    """Has an MVCNN's parts, so that training is judged whatever the student's own MVCNN does."""

    def __init__(self, size: int, classes: int) -> None:
        super().__init__()
        self.backbone, self.classifier = _Backbone(size), _Classifier(size, classes)
        self.embedded: list[list[int]] = []  # each call's objects, training mode and gradients

    @staticmethod
    def views_of(features: np.ndarray) -> Tensor:
        """(N, V, D) features as (N, V, D + 1, 1, 1) views."""
        numbers = np.broadcast_to(np.arange(len(features))[:, None, None], (*features.shape[:2], 1))
        return torch.tensor(np.dstack([features, numbers]), dtype=torch.float32)[..., None, None]

    def embed(self, views: Tensor) -> Tensor:
        self.embedded.append([len(views), self.backbone.training, torch.is_grad_enabled()])
        count, each = views.shape[:2]
        return self.backbone(views.flatten(0, 1)).view(count, each, -1).mean(dim=1)

    def forward(self, views: Tensor) -> Tensor:
        pooled = self.embed(views)
        return self.classifier(pooled)
