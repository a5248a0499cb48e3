"""Whole images: examples, their tiny copies, and their neighbours."""

from typing import Any

import numpy as np
from PIL import Image

from scenelab.datasets import Dataset, describe_name, first_of_each
from scenelab.plots.canvas import ORANGE, figure, gallery, picture
from scenelab.views import thumbnail
from scenelab.words import closest_words

SIDE = 160


def examples(data: Dataset) -> None:
    """The first training image of each class."""
    chosen = first_of_each(data.train_labels, 1)[:40]
    items = [(thumbnail(data.train_paths[i], SIDE), data.train_labels[i]) for i in chosen]
    gallery(items, 8, describe_name(data.name))


def shrunk(data: Dataset, size: int) -> None:
    """Six training images, above their centres at `size` pixels a side."""
    chosen = first_of_each(data.train_labels, 1)[:6]
    large: list[Any] = [thumbnail(data.train_paths[i], SIDE) for i in chosen]
    small = [
        each.resize((size, size)).resize(each.size, Image.Resampling.NEAREST) for each in large
    ]
    title = f"{size} x {size} pixels are {size * size:,} numbers"
    with figure(1, 1, (9, 3.3)) as (axes,):
        picture(axes, np.vstack([np.hstack(large), np.hstack(small)]), title)


def tiny_images(data: Dataset, train_feats: Any) -> None:
    """Some training images, above their rows of `train_feats`."""
    chosen = first_of_each(data.train_labels, 1)[:8]
    above = [(thumbnail(data.train_paths[i], SIDE), data.train_labels[i]) for i in chosen]
    gallery(above + [(np.reshape(train_feats[i], (16, 16)), "") for i in chosen], len(chosen))


def neighbours(data: Dataset, train_feats: Any, test_feats: Any) -> None:
    """Some test examples, each with the training examples at the least distance from it."""
    queries = first_of_each(data.test_labels, 1)
    queries = queries[:: max(1, len(queries) // 4)][:5]
    nearest, _ = closest_words(
        np.asarray(test_feats)[queries], train_feats, min(7, len(train_feats))
    )
    ranked(data, queries, nearest)


def ranked(data: Dataset, queries: list[int], rankings: Any) -> None:
    """Each of these test examples, and then the first training examples of its ranking."""
    items: list[tuple[Any, ...]] = []
    for query, ranking in zip(queries, rankings, strict=True):
        truth = data.test_labels[query]
        items.append((thumbnail(data.test_paths[query], SIDE), f"query: {truth}"))
        for i in ranking[:7]:
            label = data.train_labels[i]
            colour = "black" if label == truth else ORANGE
            items.append((thumbnail(data.train_paths[i], SIDE), label, colour))
    title = "Test examples and their nearest training examples; other classes in orange"
    gallery(items, len(items) // len(queries), title)
