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
    if mode == "mean":
        return features.mean(dim=1)
    if mode == "max":
        return features.amax(dim=1)
    raise ValueError(f"There is no mode {mode!r}.")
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
    model.eval()
    device = next(model.parameters()).device
    descriptors = []
    with torch.no_grad():
        for batch in progress_bar(views.split(batch_size)):
            descriptors.append(model.embed(batch.to(device)))
    return torch.cat(descriptors)
    ### END SOLUTION


### BEGIN SOLUTION
BATCH_SIZE = 8

# Learning rates, as (classifier, backbone).
HEAD_RATES = (1e-3, 0.0)
FINE_RATES = (1e-4, 1e-4)

# Many varied epochs bear larger steps and softer labels than a few passes over fixed views.
AUGMENTED_FINE_RATES = (1e-3, 2e-4)
AUGMENTED_SMOOTHING = 0.1


def split_objects(count: int) -> tuple[Tensor, Tensor]:
    """The indices to train on, and the tenth to hold out. A resumed run gets the same split."""
    generator = torch.Generator().manual_seed(0)
    order = torch.randperm(count, generator=generator)
    held_count = max(1, count // 10)
    return order[held_count:], order[:held_count]


def shuffled_batches(indices: Tensor) -> tuple[Tensor, ...]:
    shuffled = indices[torch.randperm(len(indices))]
    return shuffled.split(BATCH_SIZE)


def set_rates(optimizer: torch.optim.Optimizer, rates: tuple[float, float], done: float) -> None:
    """As the share of a stage that is `done` goes from 0 to 1, lower `rates` along a cosine."""
    decay = float(1 + np.cos(np.pi * done)) / 2
    for group, rate in zip(optimizer.param_groups, rates, strict=True):
        group["lr"] = rate * decay


def take_step(optimizer: torch.optim.Optimizer, losses: Tensor, weights: Tensor) -> float:
    """Learn from one batch, given each object's loss and weight. Return the weighted sum."""
    weighted_sum = losses @ weights
    loss = weighted_sum / BATCH_SIZE
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return weighted_sum.item()


def validate(model: nn.Module, descriptors: Tensor, labels: Tensor) -> float:
    """The share of these objects that the classifier labels correctly, with dropout off."""
    model.eval()
    with torch.no_grad():
        predicted = model.classifier(descriptors).argmax(dim=1)
    return (predicted == labels).float().mean().item()


def save_checkpoint(
    path: str, model: nn.Module, optimizer: torch.optim.Optimizer, history: list[dict[str, float]]
) -> None:
    """Write under another name and then rename, so that the file is never half written."""
    temporary = Path(f"{path}.new")
    torch.save((model.state_dict(), optimizer.state_dict(), history), temporary)
    temporary.replace(path)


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
    labels = labels.to(device)
    kept, held = split_objects(len(views))

    # Not the loss's own `weight`, whose mean cancels the weights in a batch of one class.
    object_weights = class_weights.to(device)[labels]
    object_weights = object_weights / object_weights.mean()

    fine_rates = AUGMENTED_FINE_RATES if augment else FINE_RATES
    # Soft labels on a dear class would outweigh the true labels of the cheap ones.
    costs_are_equal = len(class_weights.unique()) == 1
    smoothing = AUGMENTED_SMOOTHING if augment and costs_are_equal else 0.0
    cross_entropy = nn.CrossEntropyLoss(reduction="none", label_smoothing=smoothing)
    groups = [{"params": model.classifier.parameters()}, {"params": model.backbone.parameters()}]
    optimizer = torch.optim.AdamW(groups, fused=True)

    history: list[dict[str, float]] = []
    if checkpoint and Path(checkpoint).exists():
        model_state, optimizer_state, history = torch.load(checkpoint, map_location=device)
        model.load_state_dict(model_state)
        optimizer.load_state_dict(optimizer_state)

    # Stage 1: the classifier alone, on descriptors that are computed once.
    if len(history) < head_epochs:
        descriptors = embed_objects(model, views)
        for epoch in range(len(history), head_epochs):
            model.classifier.train()
            batches = shuffled_batches(kept)
            total_loss = 0.0
            for step, batch in enumerate(progress_bar(batches, unit="batch")):
                set_rates(optimizer, HEAD_RATES, (epoch + step / len(batches)) / head_epochs)
                losses = cross_entropy(model.classifier(descriptors[batch]), labels[batch])
                total_loss += take_step(optimizer, losses, object_weights[batch])
            accuracy = validate(model, descriptors[held], labels[held])
            history.append({"loss": total_loss / len(kept), "accuracy": accuracy})
        if checkpoint:
            save_checkpoint(checkpoint, model, optimizer, history)

    # Stage 2: the whole network, on the views.
    for epoch in range(len(history) - head_epochs, fine_epochs):
        model.train()
        batches = shuffled_batches(kept)
        total_loss = 0.0
        for step, batch in enumerate(progress_bar(batches, unit="batch")):
            set_rates(optimizer, fine_rates, (epoch + step / len(batches)) / fine_epochs)
            batch_views = augment(views[batch]) if augment else views[batch]
            losses = cross_entropy(model(batch_views.to(device)), labels[batch])
            total_loss += take_step(optimizer, losses, object_weights[batch])
        accuracy = validate(model, embed_objects(model, views[held]), labels[held])
        history.append({"loss": total_loss / len(kept), "accuracy": accuracy})
        if checkpoint:
            save_checkpoint(checkpoint, model, optimizer, history)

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
    hit_counts = np.maximum(hits.sum(axis=1), 1)  # a query without a hit scores 0 / 1
    average_precisions = (precision * hits).sum(axis=1) / hit_counts
    return float(np.mean(average_precisions))
    ### END SOLUTION
