"""The views of 3D objects, and what is found in them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from scenelab.datasets import Dataset, describe_name, first_of_each
from scenelab.plots.canvas import figure, gallery, picture
from scenelab.views import load_views


def _one_of_each(data: Dataset) -> list[tuple[str, str]]:
    return [
        (data.train_paths[i], data.train_labels[i]) for i in first_of_each(data.train_labels, 1)
    ][:6]


def _rows_of_views(data: Dataset, objects: Iterable[tuple[str, str]]) -> None:
    items: list[tuple[Any, str]] = []
    for folder, label in objects:
        views = load_views(folder, 8)
        views += [np.ones((1, 1, 3))] * (8 - len(views))
        items += [(view, "" if i else label) for i, view in enumerate(views)]
    gallery(items, 8, describe_name(data.name))


def object_views(data: Dataset) -> None:
    """Eight views of one object of each class."""
    _rows_of_views(data, _one_of_each(data))


def best_matches(data: Dataset, query: int, ranking: Sequence[int]) -> None:
    """The views of a test object, and of the first three training objects of its ranking."""
    found = [
        (data.train_paths[i], f"{rank}. {data.train_labels[i]}")
        for rank, i in enumerate(ranking[:3], 1)
    ]
    _rows_of_views(data, [(data.test_paths[query], f"query: {data.test_labels[query]}"), *found])


def colour_histograms(data: Dataset, color_histogram: Callable[[np.ndarray], Any]) -> None:
    """Five objects of one class, each above its histogram."""
    views = [load_views(folder, 1)[0] for folder in data.train_paths[:5]]
    title = f"{describe_name(data.name)}: objects of one class, {data.train_labels[0]}"
    with figure(2, len(views), (10, 3.8), title) as axes:
        for above, below, view in zip(axes, axes[len(views) :], views, strict=False):
            picture(above, view)
            shares = color_histogram(view)
            bins = round(len(shares) ** (1 / 3))
            colours = (np.indices((bins,) * 3).reshape(3, -1).T + 0.5) / bins
            below.bar(range(len(shares)), shares, width=2, color=0.9 * colours)
            below.set(ylim=(0, 1), xlabel="colour")
        axes[len(views)].set(ylabel="share of the pixels")


def masks(data: Dataset, isolate_object: Callable[[np.ndarray], Any]) -> None:
    """A view of each class, and below it what the mask keeps."""
    views = [(load_views(folder, 1)[0], label) for folder, label in _one_of_each(data)]
    kept = [(view * np.asarray(isolate_object(view), bool)[..., None], "") for view, _ in views]
    gallery(views + kept, len(views), describe_name(data.name))


def keypoints(
    view: np.ndarray,
    mask: Any,
    detectors: Mapping[str, Callable[[np.ndarray], Any]],
    data: Dataset | None = None,
) -> None:
    """Each detector's keypoints, with everything off the object in shade."""
    shade = np.where(np.asarray(mask, bool)[..., None], 0, [0, 0, 0, 0.55])
    title = describe_name(data.name) if data else ""
    with figure(1, len(detectors), (4 * len(detectors), 4.3), title) as axes:
        for each, (name, detect) in zip(axes, detectors.items(), strict=True):
            points = detect(view)[0]
            picture(each, view, f"{name}: {len(points)} keypoints; those in shade are dropped")
            each.scatter(*points.T[::-1], s=3 if len(points) > 500 else 14, c="gold")
            each.imshow(shade, zorder=2)
