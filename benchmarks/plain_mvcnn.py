"""MVCNN training as it is usually written, beside the reference's."""

import time
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from autograder import reference
from benchmarks.measure import row
from scenelab.augmentation import vary_views
from scenelab.datasets import load_objects
from scenelab.metrics import mean_accuracy
from scenelab.networks import RESNET_34, pretrained
from scenelab.pipelines import mvcnn

PLAIN_HEAD_EPOCHS, PLAIN_FINE_EPOCHS = 3, 2
FINE_EPOCHS = 8  # of 3 views each: as many images as the plain loop fine-tunes on


class PlainMvcnn(nn.Module):
    """float32, and one call of the backbone for each view."""

    def __init__(self, classifier: nn.Module) -> None:
        super().__init__()
        self.backbone, self.classifier = pretrained(RESNET_34), classifier

    def forward(self, views: Tensor) -> Tensor:
        features = [self.backbone((view / 255 - 0.45) / 0.225) for view in views.unbind(1)]
        return self.classifier(torch.stack(features).amax(0))


def train_plainly(model: Any, views: Tensor, labels: Tensor) -> None:
    kept = torch.randperm(len(views))[len(views) // 10 :]
    for epochs, rate, fine in ((PLAIN_HEAD_EPOCHS, 1e-3, False), (PLAIN_FINE_EPOCHS, 1e-4, True)):
        model.train().backbone.train(fine).requires_grad_(fine)
        optimizer = torch.optim.Adam(model.parameters(), rate)
        for _ in range(epochs):
            for batch in kept[torch.randperm(len(kept))].split(8):
                optimizer.zero_grad()
                nn.functional.cross_entropy(model(views[batch]), labels[batch]).backward()
                optimizer.step()


def compare_training() -> None:
    whole, side, augment = load_objects("modelnet10"), 96, vary_views
    data = replace(whole.first(15), test_paths=whole.test_paths, test_labels=whole.test_labels)
    train, test = (mvcnn.view_tensor(paths, side) for paths in data.splits)
    labels, weights = mvcnn.targets(data)
    ours, plain = (
        mvcnn.new_model(reference, data),
        PlainMvcnn(mvcnn.new_model(reference, data).classifier),
    )
    start = time.perf_counter()
    reference.train_mvcnn(
        ours, train, labels, weights, mvcnn.HEAD_EPOCHS, FINE_EPOCHS, None, augment
    )
    own = time.perf_counter() - start
    train_plainly(plain, train, labels)
    other = time.perf_counter() - start - own

    def accuracy(model: Any) -> float:
        device = next(model.eval().parameters()).device
        with torch.no_grad():
            best = torch.cat([model(batch.to(device)).argmax(1) for batch in test.split(8)])
        return mean_accuracy(data.test_labels, [data.classes[i] for i in best])

    quality = f"{accuracy(ours):.1%} against {accuracy(plain):.1%}"
    peer = f"float32 loop over views {other:.0f} s ({other / own:.1f}x)"
    row(f"MVCNN training, {len(train)} ModelNet10 objects", f"{own:.0f} s", peer, quality)
