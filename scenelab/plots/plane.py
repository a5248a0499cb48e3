"""Points in two dimensions, where a classifier or a clustering can be seen whole."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap

from scenelab.plots.canvas import BLUE, ORANGE, figure

_COLOURS, _MARKERS = (BLUE, ORANGE, "#2f855a"), "o^s"


def plane_of(feats: Any, labels: Sequence[str], names: Sequence[str]) -> tuple[Any, list[str]]:
    """The rows of these classes, along the two directions in which they vary most.

    Data that lacks one of the classes gives as many of its own.
    """
    if not set(names) <= set(labels):
        names = sorted(set(labels))[: len(names)]
    rows = np.asarray(feats, float)[np.isin(labels, names)]
    rows -= rows.mean(axis=0)
    points = rows @ np.linalg.svd(rows, full_matrices=False)[2][:2].T
    return points / (1.5 * points.std() or 1), [label for label in labels if label in names]


def _scatter(axes: Any, points: np.ndarray, labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Returns the x and the y of a grid that covers the picture."""
    for name, colour, marker in zip(sorted(set(labels)), _COLOURS, _MARKERS, strict=False):
        axes.plot(*points[np.equal(labels, name)].T, marker, color=colour, ms=4, label=name)
    axes.legend(loc="upper right")
    axes.set(xticks=[], yticks=[])
    left, right, bottom, top = axes.axis()
    x, y = np.meshgrid(np.linspace(left, right, 56), np.linspace(bottom, top, 36))
    return x, y


def regions(
    points: np.ndarray, labels: Sequence[str], classify: Callable[[Any], Any], title: str
) -> None:
    """Labelled points of up to three classes, on the colours that `classify` gives the plane."""
    with figure(1, 1, (6.5, 4)) as (axes,):
        x, y = _scatter(axes, points, labels)
        kinds = np.searchsorted(sorted(set(labels)), classify(np.c_[x.ravel(), y.ravel()]))
        colours = ListedColormap(_COLOURS)
        axes.pcolormesh(x, y, kinds.reshape(x.shape), cmap=colours, vmin=0, vmax=2, alpha=0.2)
        axes.set_title(title)


def margin(points: np.ndarray, labels: Sequence[str], w: Any, b: float, title: str) -> None:
    """Points of two classes, with the lines on which ``w @ x + b`` is -1, 0 and 1."""
    with figure(1, 1, (6.5, 4)) as (axes,):
        x, y = _scatter(axes, points, labels)
        scores = w[0] * x + w[1] * y + b
        axes.contour(x, y, scores, [-1, 0, 1], colors="black", linestyles=["--", "-", "--"])
        axes.set_title(title)


def clusterings(points: np.ndarray, stages: Mapping[str, tuple[Any, Any]]) -> None:
    """A picture for each stage's centres and the points' owners."""
    with figure(1, len(stages), (10, 2.8), "k-means on generated points") as row:
        for axes, (title, (centres, owners)) in zip(row, stages.items(), strict=True):
            axes.scatter(*points.T, c=owners, cmap="tab10", vmin=0, vmax=9, s=6)
            axes.scatter(*np.transpose(centres), marker="X", c="black", ec="white", s=110)
            axes.set(title=title, xticks=[], yticks=[], aspect="equal")


def falling_error(errors: Sequence[float], level: float, level_name: str) -> None:
    with figure(1, 1, (6, 3)) as (axes,):
        axes.plot(errors, "o-", color=BLUE, label="yours")
        axes.axhline(level, color=ORANGE, linestyle="--", label=level_name)
        axes.set(xlabel="iteration", ylabel="mean squared distance")
        axes.legend()
