"""What a convolutional network makes of a view."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from scenelab.datasets import Dataset, describe_name
from scenelab.plots.canvas import BLUE, ORANGE, figure, gallery, picture
from scenelab.views import load_views


def first_filters(data: Dataset, backbone: Any, view: np.ndarray, count: int = 7) -> None:
    """The strongest filters of a backbone's first layer, above their responses to a view."""
    from scipy.signal import correlate

    filters = backbone.network.conv1.weight.detach().cpu().numpy().transpose(0, 2, 3, 1)
    strongest = filters[np.argsort(-filters.std(axis=(1, 2, 3)))[:count]]
    if filters.shape[-1] == 1:
        view = view.mean(axis=2, keepdims=True)
    pixels = view - view.mean()
    above = [(0.5 + weights / (2 * abs(weights).max()), "filter") for weights in strongest]
    maps = [correlate(pixels, weights, "valid")[..., 0] for weights in strongest]
    below = [(each.clip(0, np.quantile(each, 0.995)), "map") for each in maps]
    title = f"Filters learned on photographs, applied to {describe_name(data.name)}"
    gallery([(np.ones((1, 1, 3)), ""), *above, (view, "view"), *below], count + 1, title)


def view_responses(name: str, views: Sequence[np.ndarray], values: Any) -> None:
    """An object's views, each above the value that one feature has in it."""
    with figure(2, len(views), (10, 3.2), name) as axes:
        for above, below, view, value in zip(axes, axes[len(views) :], views, values, strict=False):
            picture(above, view, vmin=0, vmax=255)
            below.bar_label(below.bar(0, value, color=BLUE), fmt="{:.2f}")
            below.axhline(np.mean(values), color=ORANGE, linestyle="--")
            below.set(xlim=(-1, 1), ylim=(0, 1.2 * max(values)))
            below.set_axis_off()
        axes[0].figure.supxlabel("the feature's value in each view; dashed: its mean", size=9)


def winning_views(data: Dataset, features: Any, objects: Sequence[int]) -> None:
    """Some test objects' views, each under the number of features that are highest in it.

    `features` is (N, V, F), for all the test objects. A feature that is 0 throughout has no winner.
    """
    items = []
    for i in objects:
        own = np.asarray(features[i])
        wins = np.bincount(own.argmax(axis=0)[own.any(axis=0)], minlength=len(own))
        for view, count in zip(load_views(data.test_paths[i]), wins, strict=False):
            items.append((view, str(count), ORANGE if count == wins.max() else "black"))
    title = f"Features won by each view, on {describe_name(data.name)}"
    gallery(items, len(items) // len(objects), title)


def accuracy_by_views(data: Dataset, poolings: Mapping[str, Mapping[int, float]]) -> None:
    with figure(1, 1, (7, 3.3), describe_name(data.name)) as (axes,):
        for (name, scores), colour in zip(poolings.items(), cycle((BLUE, ORANGE))):
            axes.plot(list(scores), list(scores.values()), "o-", color=colour, label=name)
            axes.set_xticks(list(scores))
        axes.set(xlabel="views of each object", ylabel="test accuracy")
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.legend(title="pooling")
