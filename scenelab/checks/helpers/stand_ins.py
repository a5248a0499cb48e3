"""Tiny networks that take the place of real ones in checks, and note how they are used."""

from collections import OrderedDict, defaultdict
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from scenelab.checks.helpers.devices import is_on_device


class _Notes(defaultdict[str, list[Any]]):
    def __deepcopy__(self, memo: object) -> Self:
        return self  # so that a copy of the network is observed too


class QuadrantMeans(nn.Module):
    """In evaluation mode, an image's mean in each channel and quadrant: 12 values."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(3)
        self.seen = _Notes(list)

    def forward(self, images: Tensor) -> Tensor:
        self.seen["shapes"].append(list(images.shape))
        self.seen["largest"].append(images.abs().max().item())
        self.seen["training"].append(self.training)
        self.seen["gradients"].append(torch.is_grad_enabled() and self.norm.weight.requires_grad)
        self.seen["on_device"].append(is_on_device(images) and is_on_device(self.norm.weight))
        return nn.functional.adaptive_avg_pool2d(self.norm(images), 2).flatten(1)


def numbered_views(features: np.ndarray) -> Tensor:
    """(N, V, D) features as (N, V, D + 1, 1, 1) views, whose last value is the object's number."""
    numbers = np.broadcast_to(np.arange(len(features))[:, None, None], (*features.shape[:2], 1))
    return torch.tensor(np.dstack([features, numbers]), dtype=torch.float32)[..., None, None]


class SpyBackbone(nn.Module):
    """Batch norm alone, on numbered views in any arrangement. The numbers pass through."""

    def __init__(self, features: np.ndarray) -> None:
        super().__init__()
        self.norm, self._features = nn.BatchNorm1d(features.shape[2]), features
        self.calls: list[list[int]] = []  # views, training, gradients, as given, on the device

    def forward(self, images: Tensor) -> Tensor:
        values = images.flatten(-3)
        rows = values.reshape(-1, values.shape[-1])
        on_device = is_on_device(images) and is_on_device(self.norm.weight)
        state = self.training, torch.is_grad_enabled(), self._are_as_given(rows), on_device
        self.calls.append([len(rows), *state])
        return torch.cat([self.norm(rows[:, :-1]), rows[:, -1:]], dim=1).view_as(values)

    def _are_as_given(self, rows: Tensor) -> bool:
        values = rows.detach().cpu().numpy()
        own_views = self._features[np.nan_to_num(values[:, -1]).astype(int) % len(self._features)]
        gaps = abs(own_views - values[:, None, :-1]).max(axis=2)
        return bool((gaps.min(axis=1) < 1e-3).all())


class SpyPool(nn.Module):
    """Keeps each object's first view, and notes what came with it."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[list[int]] = []  # views an object, and whether all are the object's own

    def forward(self, features: Tensor) -> Tensor:
        numbers = features[..., -1]
        self.calls.append([features.shape[1], bool((numbers == numbers[:, :1]).all())])
        return features[:, 0]


class Interrupted(BaseException):
    """As when a laptop is shut in the middle of training."""


class SpyClassifier(nn.Sequential):
    """One dense layer. It logs a row for each object that it scores: see `COLUMNS`."""

    COLUMNS = ("call", "number", "training", "learned", "stale")  # then scores, then their gradient

    def __init__(self, size: int, classes: int, spread: float, stop_after: float) -> None:
        super().__init__(nn.Linear(size, classes))
        for values in self.parameters():
            nn.init.normal_(values, 0, spread, torch.Generator().manual_seed(0))
        self._rows_left = stop_after
        self.log = [np.zeros((0, len(self.COLUMNS) + 2 * classes))]

    def forward(self, descriptors: Tensor) -> Tensor:
        scores = self[0](descriptors[:, :-1])
        numbers, values = (t.detach().cpu().numpy() for t in (descriptors[:, -1], scores))
        facts = np.tile([len(self.log), 0.0, self.training, False, False], (len(values), 1))
        facts[:, 1] = numbers.round()
        self.log.append(rows := np.hstack([facts, values, np.zeros_like(values)]))

        def on_backward(gradient: Tensor) -> None:
            old = self[0].bias.grad
            rows[:, 3], rows[:, 4] = True, old is not None and bool(old.any())
            rows[:, -values.shape[1] :] = gradient.cpu().numpy()
            self._rows_left -= len(rows)

        if self._rows_left < 0:
            raise Interrupted
        if scores.requires_grad:
            scores.register_hook(on_backward)
        return scores.clone()


class StandInMvcnn(nn.Sequential):
    """Has an MVCNN's parts, for when the student's own does not work. It suits only the spies."""

    def __init__(self, backbone: nn.Module, pool: nn.Module, classifier: nn.Module) -> None:
        super().__init__(OrderedDict(backbone=backbone, pool=pool, classifier=classifier))

    def embed(self, views: Tensor) -> Tensor:
        return nn.Sequential(*list(self)[:2])(views)
