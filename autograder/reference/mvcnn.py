"""Notebook 06: the multi-view convolutional network."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from scenelab.networks import best_device
from scenelab.parallel import progress_bar


def view_pool(features: Tensor, mode: str = "mean") -> Tensor:
    """Merge each object's views into one, value by value.

    Parameters
    ----------
    features : (B, V, ...) tensor
        B objects of V views each; either can be 1. Leave it unchanged.
    mode : {"mean", "max"}

    Returns
    -------
    (B, ...) tensor
        Gradients must flow through it.
    """
    ### BEGIN SOLUTION
    return {"mean": torch.mean, "max": torch.amax}[mode](features, dim=1)
    ### END SOLUTION


class MVCNN(nn.Module):
    """One backbone shared by all views, then view pooling, then a classifier.

    Parameters
    ----------
    backbone : nn.Module
        Takes (N, C, H, W) images and returns (N, feature_size). Keep this very module, with its
        weights, as ``self.backbone``.
    feature_size, num_classes : int
    pool : function
        Takes (B, V, feature_size) features and returns (B, feature_size), as `view_pool` does.

    Attributes
    ----------
    classifier : nn.Module
        From (B, feature_size) to (B, num_classes): two or more ``nn.Linear`` layers with a
        non-linearity between them, and dropout that is on in training mode only. Hidden layers
        of 256 are plenty. It returns raw scores, not probabilities.
    """

    def __init__(
        self,
        backbone: nn.Module,
        feature_size: int,
        num_classes: int,
        pool: Callable[[Tensor], Tensor],
    ) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.backbone, self.pool = backbone, pool
        self.classifier = nn.Sequential(
            nn.LayerNorm(feature_size),
            nn.Dropout(0.2),
            nn.Linear(feature_size, 256),
            nn.ReLU(),
            nn.Dropout(0.5),
            nn.Linear(256, num_classes),
        )
        ### END SOLUTION

    def embed(self, views: Tensor) -> Tensor:
        """(B, V, C, H, W) views, for any B and V, to (B, feature_size) pooled descriptors."""
        ### BEGIN SOLUTION
        features = self.backbone(views.flatten(0, 1))
        return self.pool(features.unflatten(0, views.shape[:2]))
        ### END SOLUTION

    def forward(self, views: Tensor) -> Tensor:
        """(B, V, C, H, W) views to (B, num_classes) scores."""
        ### BEGIN SOLUTION
        return self.classifier(self.embed(views))
        ### END SOLUTION


def embed_objects(model: nn.Module, views: Tensor, batch_size: int = 8) -> Tensor:
    """``model.embed`` of many objects, a batch at a time, in evaluation mode and without gradients.

    Parameters
    ----------
    model : MVCNN
        Move each batch to the device that the model is on.
    views : (N, V, C, H, W) tensor

    Returns
    -------
    (N, feature_size) tensor, on the model's device
    """
    ### BEGIN SOLUTION
    device = next(model.eval().parameters()).device
    with torch.no_grad():
        return torch.cat([model.embed(b.to(device)) for b in progress_bar(views.split(batch_size))])
    ### END SOLUTION


def train_mvcnn(
    model: nn.Module,
    views: Tensor,
    labels: Tensor,
    class_weights: Tensor,
    head_epochs: int = 30,
    fine_epochs: int = 2,
    checkpoint: str | None = None,
    augment: Callable[[Tensor], Tensor] | None = None,
) -> list[dict[str, float]]:
    """Train an MVCNN in place, on ``best_device()``, and leave it in evaluation mode.

    Hold out a random tenth of the objects for validation, with all their views, and train on the
    rest in shuffled batches, with dropout on. The loss is cross-entropy, weighted by
    `class_weights`.

    1. For `head_epochs`, train the classifier alone. Nothing in the backbone may change, not even
       its batch-norm statistics. So its descriptors can be computed once, with `embed_objects`.
    2. For `fine_epochs`, train the whole network, the backbone at a learning rate of 2e-4 or less.

    Adam works well, with batches of 8 objects and a rate of 1e-3 in stage 1.

    Parameters
    ----------
    model : MVCNN
    views : (N, V, C, H, W) tensor
        Often sorted by class. It needs no scaling. Leave it unchanged.
    labels : (N,) int64 tensor
    class_weights : (num_classes,) float tensor
    head_epochs, fine_epochs : int
        Either can be 0.
    checkpoint : str, optional
        A file to write at the end of stage 1 and after each epoch of stage 2. If it exists, resume
        from it, with the same objects held out, and run only the epochs that are still missing.
    augment : function, optional
        Takes a batch of views and returns a randomly changed one. In stage 2, train on what it
        returns. Held-out objects never go through it.

    Returns
    -------
    list of ``head_epochs + fine_epochs`` dicts
        For each epoch, those before a resumption included: "loss", the mean training loss, and
        "accuracy", the share of held-out objects labelled correctly, from 0 to 1.
    """
    ### BEGIN SOLUTION
    device = best_device()
    model.to(device)
    labels, class_weights = labels.to(device), class_weights.to(device)
    order = torch.randperm(len(views), generator=torch.Generator().manual_seed(0))
    held, kept = order.tensor_split([max(1, len(views) // 10)])
    # Not the loss's own `weight`, whose mean cancels the weights in a batch of one class.
    object_weights = class_weights[labels] / class_weights[labels].mean()
    # Many varied epochs bear larger steps and softer labels than a few passes over fixed views.
    fine_rates, smoothing = ([1e-3, 2e-4], 0.1) if augment else ([1e-4, 1e-4], 0.0)
    losses = nn.CrossEntropyLoss(reduction="none", label_smoothing=smoothing)
    groups = [{"params": part.parameters()} for part in (model.classifier, model.backbone)]
    optimizer = torch.optim.AdamW(groups, fused=True)
    history: list[dict[str, float]] = []
    if checkpoint and Path(checkpoint).exists():
        weights, moments, history = torch.load(checkpoint, map_location=device)
        model.load_state_dict(weights)
        optimizer.load_state_dict(moments)

    def whole_network(batch: Tensor) -> Tensor:
        return model((augment(views[batch]) if augment else views[batch]).to(device))

    def run_epoch(
        scores: Callable[[Tensor], Tensor], rates: list[float], epoch: int, epochs: int
    ) -> float:
        """Over a stage's `epochs`, the classifier's and backbone's rates fall along a cosine."""
        batches, total = kept[torch.randperm(len(kept))].split(8), 0.0
        for step, batch in enumerate(progress_bar(batches, unit="batch")):
            done = (epoch + step / len(batches)) / epochs
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * float(1 + np.cos(np.pi * done)) / 2
            loss = losses(scores(batch), labels[batch]) @ object_weights[batch] / 8
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item()
        return 8 * total / len(kept)

    def record(loss: float, held_descriptors: Tensor) -> None:
        correct = model.eval().classifier(held_descriptors).argmax(dim=1) == labels[held]
        history.append({"loss": loss, "accuracy": correct.float().mean().item()})
        if checkpoint and len(history) >= head_epochs:
            torch.save((model.state_dict(), optimizer.state_dict(), history), f"{checkpoint}.new")
            Path(f"{checkpoint}.new").replace(checkpoint)  # so that it is never half written

    if len(history) < head_epochs:
        frozen = embed_objects(model, views)
        for epoch in range(len(history), head_epochs):
            model.classifier.train()
            loss = run_epoch(lambda b: model.classifier(frozen[b]), [1e-3, 0], epoch, head_epochs)
            record(loss, frozen[held])
    for epoch in range(len(history) - head_epochs, fine_epochs):
        model.train()
        loss = run_epoch(whole_network, fine_rates, epoch, fine_epochs)
        record(loss, embed_objects(model, views[held]))
    model.eval()
    return history
    ### END SOLUTION


def rank_shapes(queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    """Sort a gallery of shapes for each query, from most to least alike by cosine similarity.

    Parameters
    ----------
    queries : (Q, D) array
    gallery : (G, D) array
        Pooled descriptors, of any length but 0. Leave them unchanged.

    Returns
    -------
    (Q, G) int array
        Each row holds every gallery index once.
    """
    ### BEGIN SOLUTION
    directions = gallery / np.linalg.norm(gallery, axis=1, keepdims=True)
    return np.argsort(-(queries @ directions.T), axis=1)
    ### END SOLUTION


def mean_average_precision(
    ranking: np.ndarray, query_labels: Sequence[str], gallery_labels: Sequence[str]
) -> float:
    """Score a ranking, from 0 to 1.

    A gallery shape is a hit if it has the query's label. At each hit, take the share of hits among
    the shapes ranked so far, that one included. A query's average precision is the mean of those
    shares, or 0 if it has no hit. Return the mean over the queries.

    Parameters
    ----------
    ranking : (Q, G) int array
    query_labels, gallery_labels : lists of Q and of G str
    """
    ### BEGIN SOLUTION
    hits = np.asarray(gallery_labels)[ranking] == np.asarray(query_labels)[:, None]
    precision = hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    return float(np.mean((precision * hits).sum(axis=1) / np.maximum(hits.sum(axis=1), 1)))
    ### END SOLUTION
