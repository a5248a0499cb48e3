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
    # YOUR CODE HERE
    raise NotImplementedError("view_pool: write view_pool")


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
        # YOUR CODE HERE
        raise NotImplementedError("mvcnn: write MVCNN")

    def embed(self, views: Tensor) -> Tensor:
        """(B, V, C, H, W) views, for any B and V, to (B, feature_size) pooled descriptors."""
        # YOUR CODE HERE
        raise NotImplementedError("mvcnn: write MVCNN")

    def forward(self, views: Tensor) -> Tensor:
        """(B, V, C, H, W) views to (B, num_classes) scores."""
        # YOUR CODE HERE
        raise NotImplementedError("mvcnn: write MVCNN")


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
    # YOUR CODE HERE
    raise NotImplementedError("train_mvcnn: write embed_objects")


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
    # YOUR CODE HERE
    raise NotImplementedError("train_mvcnn: write train_mvcnn")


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
    # YOUR CODE HERE
    raise NotImplementedError("retrieval: write rank_shapes")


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
    # YOUR CODE HERE
    raise NotImplementedError("retrieval: write mean_average_precision")
