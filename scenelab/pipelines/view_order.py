"""An experiment: what stacked and pooled views make of a change in the views' order."""

from typing import Any

import numpy as np
import torch
from sklearn.linear_model import RidgeClassifier

from data_scripts.plug_shapes import plug_mesh
from data_scripts.plugs import COUNTS
from data_scripts.render import cameras, render
from scenelab.metrics import mean_accuracy
from scenelab.networks import ViewBackbone
from scenelab.parallel import progress_bar


def view_order_experiment(code: Any, parts: int = 250) -> dict[str, float]:
    """Train on new plugs, all seen by the same cameras in the same order, and test on others."""
    rng = np.random.default_rng(0)
    rig, backbone, labels = (
        cameras("cad", rng),
        ViewBackbone().eval(),
        np.resize(list(COUNTS), parts),
    )
    views = (
        torch.from_numpy(render(*plug_mesh(kind, rng), rig, 96)) for kind in progress_bar(labels)
    )
    with torch.no_grad():
        features = torch.stack([backbone(grey[:, None].expand(-1, 3, -1, -1)) for grey in views])
    half = parts // 2
    shuffled = torch.stack([rows[rng.permutation(len(rows))] for rows in features[half:]])
    merges = {
        "stacked": lambda rows: rows.flatten(1),
        "pooled": lambda rows: code.view_pool(rows, "max"),
    }
    results = {}
    for name, merge in merges.items():
        model = RidgeClassifier().fit(merge(features[:half]).numpy(), labels[:half])
        for order, test in (("same order", features[half:]), ("shuffled", shuffled)):
            results[f"{name}, {order}"] = mean_accuracy(
                labels[half:], model.predict(merge(test).numpy())
            )
    return results
