"""Probes of PyTorch code, on tiny stand-in networks. They observe, and never judge."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from scenelab.checks.stand_ins import QuadrantMeans, StandInMvcnn


def _values(tensors: Any) -> Tensor:
    return torch.cat([tensor.detach().cpu().flatten().double() for tensor in tensors])


def deep_features(code: Any, paths: list[str], **options: int) -> dict[str, Any]:
    network = QuadrantMeans()
    before = _values(network.state_dict().values())
    rows = code.deep_features(paths, network, **options)
    changed = not torch.equal(before, _values(network.state_dict().values()))
    return {"rows": rows, "changed": changed, **network.seen}


def view_pool(code: Any, features: np.ndarray, *mode: str) -> dict[str, Any]:
    source = torch.tensor(features, dtype=torch.float32, requires_grad=True)
    given = source.clone()
    pooled = code.view_pool(given, *mode)
    if isinstance(pooled, Tensor) and pooled.requires_grad:
        pooled.sum().backward()
    seen = {"pooled": pooled, "is_tensor": isinstance(pooled, Tensor), "gradient": source.grad}
    return seen | {"changed": not torch.equal(source, given)}


def mvcnn(code: Any, views: np.ndarray, weights: np.ndarray, classes: int) -> dict[str, Any]:
    """The backbone is ``image.ravel() @ weights``, and the pooling is max plus mean."""
    layer = nn.Linear(*weights.shape, bias=False)
    layer.weight.data = torch.tensor(weights.T, dtype=torch.float32)
    backbone, size = nn.Sequential(nn.Flatten(), layer), weights.shape[1]
    model = code.MVCNN(backbone, size, classes, lambda f: f.amax(dim=1) + f.mean(dim=1)).eval()
    given = torch.tensor(views, dtype=torch.float32)
    seen = {"descriptors": model.embed(given), "scores": model(given), "again": model(given)}
    seen["classified"] = model.classifier(seen["descriptors"])
    if seen["scores"].requires_grad:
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
    model.classifier(points)
    seen["dense"] = dense.copy()
    model.train()
    seen["drops_out"] = not torch.equal(model.classifier(points), model.classifier(points))
    return seen


def embed_objects(code: Any, features: np.ndarray, batch_size: int) -> dict[str, Any]:
    model, views = StandInMvcnn(features.shape[2], 2), StandInMvcnn.views_of(features)
    rows = code.embed_objects(model, views, batch_size)
    seen = {"rows": rows, "embedded": model.embedded.copy()}
    return seen | {"expected": model.eval().embed(views.to(next(model.parameters()).device))}


def train_mvcnn(
    code: Any,
    features: np.ndarray,
    labels: np.ndarray,
    weights: list[float],
    epochs: list[int],
    queries: np.ndarray | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Train on (N, V, D) features, and then classify them, or `queries`."""
    model, views = StandInMvcnn(features.shape[2], len(weights)), StandInMvcnn.views_of(features)
    parts = model.backbone.parameters, model.backbone.buffers, model.classifier.parameters
    before = [_values(part()) for part in parts]
    targets = torch.tensor(labels), torch.tensor(weights, dtype=torch.float32)
    history = code.train_mvcnn(model, views, *targets, *epochs, **options)
    seen = {"history": history, "left_training": any(m.training for m in model.modules())}
    seen["changed_views"] = not torch.equal(views, StandInMvcnn.views_of(features))
    seen["moved"] = [(_values(p()) - old).abs().max() for p, old in zip(parts, before, strict=True)]
    seen["log"] = np.array(model.classifier.log, int).reshape(-1, 6)
    asked = StandInMvcnn.views_of(features if queries is None else queries)
    return seen | {"scores": model.cpu().eval()(asked)}


def augmented_training(code: Any, *arguments: Any, mark: int) -> dict[str, Any]:
    """Train with an `augment` that adds `mark` to each object's number."""

    def augment(views: Tensor) -> Tensor:
        return torch.cat([views[:, :, :-1], views[:, :, -1:] + mark], dim=2)

    return train_mvcnn(code, *arguments, augment=augment)


def resumed_training(
    code: Any, features: np.ndarray, labels: Any, weights: Any, runs: list[list[int]]
) -> dict[str, Any]:
    """Train a new model for each of `runs`, all with one checkpoint."""
    with tempfile.TemporaryDirectory() as folder:
        file = str(Path(folder, "checkpoint.pt"))
        data = features, labels, weights
        return {"runs": [train_mvcnn(code, *data, epochs, checkpoint=file) for epochs in runs]}
