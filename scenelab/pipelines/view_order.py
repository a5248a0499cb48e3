"""An experiment: what stacked and pooled views make of a change in the views' order."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import Tensor

from data_scripts.plug_shapes import plug_mesh
from data_scripts.plugs import COUNTS
from data_scripts.render import cameras, render
from scenelab.metrics import mean_accuracy
from scenelab.networks import ShapeBackbone, ViewBackbone
from scenelab.parallel import progress_bar


class OrderedPlugs(NamedTuple):
    """New easy plugs, as many of each class, all seen by the same cameras in the same order."""

    views: np.ndarray  # (N, 8, 96, 96) uint8
    features: Tensor  # (N, 8, F), from a backbone that was never trained on plugs
    labels: np.ndarray

    @property
    def name(self) -> str:
        return f"{len(self.labels)} plugs in a fixed rig (generated)"

    def halves(self) -> tuple[OrderedPlugs, OrderedPlugs]:
        """One to train on, and one to test on."""
        half = len(self.labels) // 2
        return (
            OrderedPlugs(self.views[:half], self.features[:half], self.labels[:half]),
            OrderedPlugs(self.views[half:], self.features[half:], self.labels[half:]),
        )

    def telling_feature(self, kind: str) -> int:
        """The feature whose best view stands out most from the others, in this class alone."""
        peaks = (self.features.amax(1) - self.features.median(1).values).numpy()
        own, others = peaks[self.labels == kind], peaks[self.labels != kind]
        return int(np.argmax(own.mean(0) - others.mean(0)))


def ordered_plugs(backbone: ViewBackbone | ShapeBackbone, parts: int = 250) -> OrderedPlugs:
    rng = np.random.default_rng(0)
    rig, labels = cameras("cad", rng), np.resize(list(COUNTS), parts)
    views = np.stack([render(*plug_mesh(kind, rng), rig, 96) for kind in labels])
    images = torch.from_numpy(views)[:, :, None].expand(-1, -1, backbone.channels, -1, -1)
    backbone.eval()
    with torch.no_grad():
        features = torch.stack([backbone(plug) for plug in progress_bar(images, unit="plug")])
    return OrderedPlugs(views, features, labels)


def compare_merges(
    train: OrderedPlugs, test: OrderedPlugs, merges: Mapping[str, Callable[[Tensor], Tensor]]
) -> dict[str, float]:
    """A linear classifier's accuracy after each merge, with the test views in order and not."""
    rng = np.random.default_rng(0)
    shuffled = torch.stack([rows[rng.permutation(len(rows))] for rows in test.features])
    results = {}
    for name, merge in merges.items():
        # Standardised, or the penalty would fall hardest on the merge that varies least.
        model = make_pipeline(StandardScaler(), RidgeClassifier(100))
        model.fit(merge(train.features).numpy(), train.labels)
        for order, features in (("same order", test.features), ("shuffled", shuffled)):
            predicted = model.predict(merge(features).numpy())
            results[f"{name}, {order}"] = mean_accuracy(test.labels, predicted)
    return results


def view_order_experiment(code: Any, parts: int = 250) -> dict[str, float]:
    """Stacking against max pooling, on new plugs."""
    merges = {
        "stacked": lambda rows: rows.flatten(1),
        "pooled": lambda rows: code.view_pool(rows, "max"),
    }
    return compare_merges(*ordered_plugs(ViewBackbone(), parts).halves(), merges)
