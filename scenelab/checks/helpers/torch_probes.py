"""Probes of PyTorch code, on tiny stand-in networks. They observe, and never judge.

Each has the name of the function that it observes.
"""

import math
import tempfile
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from scenelab.checking.probes import standing_in
from scenelab.checks.helpers import stand_ins
from scenelab.checks.helpers.devices import PretendDevice


def _values(tensors: Any) -> Tensor:
    return torch.cat([tensor.detach().cpu().flatten().double() for tensor in tensors])


def deep_features(code: Any, paths: list[str], **options: int) -> dict[str, Any]:
    network, function = stand_ins.QuadrantMeans(), code.deep_features
    before = _values(network.state_dict().values())
    with PretendDevice():
        rows = function(paths, network, **options)
    changed = not torch.equal(before, _values(network.state_dict().values()))
    return {"rows": rows, "changed": changed, **network.seen}


def view_pool(code: Any, features: np.ndarray, *mode: str) -> dict[str, Any]:
    source = torch.tensor(features, dtype=torch.float32, requires_grad=True)
    given = source.clone()
    pooled = code.view_pool(given, *mode)
    if isinstance(pooled, Tensor) and pooled.requires_grad:
        with suppress(RuntimeError):  # a changed input can spoil this, and is reported by itself
            pooled.sum().backward()
    seen = {"pooled": pooled, "is_tensor": isinstance(pooled, Tensor), "gradient": source.grad}
    return seen | {"changed": not torch.equal(source, given)}


def MVCNN(code: Any, views: np.ndarray, weights: np.ndarray, classes: int) -> dict[str, Any]:
    """The backbone is ``image.ravel() @ weights``, and the pool adds up the views' sines."""
    layer = nn.Linear(*weights.shape, bias=False)
    layer.weight.data = torch.tensor(weights.T, dtype=torch.float32)
    backbone, size = nn.Sequential(nn.Flatten(), layer), weights.shape[1]
    model = code.MVCNN(backbone, size, classes, lambda f: torch.einsum("bvd->bd", f.sin())).eval()
    given = torch.tensor(views, dtype=torch.float32)
    seen = {"descriptors": model.embed(given), "scores": model(given), "again": model(given)}
    seen["classified"] = model.classifier(seen["descriptors"])
    if isinstance(seen["scores"], Tensor) and seen["scores"].requires_grad:
        seen["scores"].square().sum().backward()
    seen["reaches_backbone"] = layer.weight.grad is not None
    seen["keeps_backbone"] = model.backbone is backbone
    known = [*backbone.parameters(), *model.classifier.parameters()]
    seen["other_weights"] = len(set(map(id, model.parameters())) - set(map(id, known)))

    dense: list[Tensor] = []  # each dense layer's input and output, as they run
    for module in model.classifier.modules():
        if isinstance(module, nn.Linear):
            module.register_forward_hook(lambda _, x, y: dense.extend([x[0].clone(), y.clone()]))
    points = torch.randn(64, size)
    seen["last"] = model.classifier(points)
    seen["dense"] = dense.copy()
    model.train()
    seen["drops_out"] = not torch.equal(model.classifier(points), model.classifier(points))
    return seen


class _Spied:
    """The student's own MVCNN, or a stand-in, made of parts that note how they are used."""

    def __init__(
        self,
        code: Any,
        concessions: Sequence[str],
        features: np.ndarray,
        classes: int,
        spread: float = 0.0,
        stop_after: float = math.inf,
    ) -> None:
        self.backbone, self.pool = stand_ins.SpyBackbone(features), stand_ins.SpyPool()
        self.classifier = stand_ins.SpyClassifier(features.shape[2], classes, spread, stop_after)
        self.views = stand_ins.numbered_views(features)
        self.plain = stand_ins.StandInMvcnn(self.backbone, self.pool, self.classifier)
        self.model: Any = self.plain
        if "MVCNN" not in concessions:
            self.model = code.MVCNN(self.backbone, features.shape[2] + 1, classes, self.pool)
            self.model.classifier = self.classifier

    def notes(self) -> dict[str, Any]:
        return {
            "backbone": np.reshape(self.backbone.calls, (-1, 5)),
            "pool": np.reshape(self.pool.calls, (-1, 2)),
            "log": np.concatenate(self.classifier.log),
        }


def embed_objects(
    code: Any, features: np.ndarray, batch_size: int, *, concessions: Sequence[str]
) -> dict[str, Any]:
    spied, function = _Spied(code, concessions, features, 2), code.embed_objects
    with PretendDevice():
        rows = function(spied.model.to("cpu"), spied.views, batch_size)
    return {"rows": rows, **spied.notes()} | {"expected": spied.plain.eval().embed(spied.views)}


def train_mvcnn(
    code: Any, *data: Any, runs: list[dict[str, Any]], concessions: Sequence[str]
) -> dict[str, Any]:
    """Train a new model for each of `runs`. If there are several, they share one checkpoint."""
    helpers = {"embed_objects": _foreseen_descriptors} if "embed_objects" in concessions else {}
    with tempfile.TemporaryDirectory() as folder, standing_in(code.train_mvcnn, helpers):
        options = {"checkpoint": str(Path(folder, "checkpoint.pt"))} if len(runs) > 1 else {}
        return {"runs": [_train(code, concessions, options, *data, **run) for run in runs]}


def _foreseen_descriptors(model: Any, views: Tensor, *_: Any, **__: Any) -> Tensor:
    """What the spies would make of these objects, worked out without running them."""
    norm = model.eval().backbone.norm
    values = views[:, 0].flatten(1).to(norm.weight.device)
    scaled = (values[:, :-1] - norm.running_mean) / (norm.running_var + norm.eps).sqrt()
    return torch.cat([scaled * norm.weight + norm.bias, values[:, -1:]], dim=1).detach()


def _train(
    code: Any,
    concessions: Sequence[str],
    options: dict[str, Any],
    features: np.ndarray,
    labels: np.ndarray,
    weights: list[float],
    *,
    epochs: list[int],
    queries: np.ndarray | None = None,
    mark: int = 0,
    follow_devices: bool = False,
    **spying: float,
) -> dict[str, Any]:
    """Train on (N, V, D) features, and then classify them, or `queries`.

    With a `mark`, there is an `augment` that adds it to each object's number.
    """

    def augment(views: Tensor) -> Tensor:
        return torch.cat([views[:, :, :-1], views[:, :, -1:] + mark], dim=2)

    spied, function = _Spied(code, concessions, features, len(weights), **spying), code.train_mvcnn
    parts = spied.backbone.parameters, spied.backbone.buffers, spied.classifier.parameters
    before = [_values(part()) for part in parts]
    targets = torch.tensor(labels), torch.tensor(weights, dtype=torch.float32)
    options, device = options | ({"augment": augment} if mark else {}), PretendDevice()
    try:
        with device if follow_devices else nullcontext():
            history = function(spied.model, spied.views, *targets, *epochs, **options)
    except stand_ins.Interrupted:
        return {}
    seen = {"history": history, **spied.notes(), "mixed_devices": device.mixed_in_the_loss}
    seen["left_training"] = spied.backbone.training or spied.classifier.training
    seen["changed_views"] = not torch.equal(spied.views, stand_ins.numbered_views(features))
    seen["moved"] = [(_values(p()) - old).abs().max() for p, old in zip(parts, before, strict=True)]
    asked = stand_ins.numbered_views(features if queries is None else queries)
    return seen | {"scores": spied.plain.cpu().eval()(asked)}
