"""SIFT descriptors and visual words, on the images that they come from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Rectangle

from scenelab.descriptors import sift_grid
from scenelab.images import load_image
from scenelab.plots.canvas import BLUE, ORANGE, figure, picture
from scenelab.words import closest_words, nearest_words


def _patch(image: np.ndarray, point: np.ndarray, size: int) -> np.ndarray:
    top, left = point.astype(int)
    return np.pad(image, 2 * size, mode="edge")[top : top + 4 * size, left : left + 4 * size]


def sift_grid_on(path: str, step: int = 16, size: int = 6) -> None:
    """Where descriptors are taken, one of the patches, and its 4 x 4 x 8 values."""
    image, (points, descriptors, _) = load_image(path), sift_grid(path, step, size)
    chosen = int(np.argmax([_patch(image, point, size).std() for point in points]))
    with figure(1, 3, (10, 3.5)) as (whole, patch, values):
        picture(whole, image, f"{len(points)} descriptors at step {step}")
        whole.scatter(*points.T[::-1], s=5, color="gold")
        corner = tuple(points[chosen, ::-1] - 2 * size)
        whole.add_patch(Rectangle(corner, 4 * size, 4 * size, fill=False, color="red", linewidth=2))
        close_up = _patch(image, points[chosen], size)
        picture(patch, close_up, f"One patch: 4 x 4 bins of {size} pixels", extent=(0, 4, 4, 0))
        picture(
            values,
            np.ones((4, 4)),
            "Its 8 gradient directions in each bin",
            vmin=0,
            extent=(0, 4, 4, 0),
        )
        for axes in (patch, values):
            axes.hlines(range(5), 0, 4, color=ORANGE, linewidth=0.8)
            axes.vlines(range(5), 0, 4, color=ORANGE, linewidth=0.8)
        lengths = 0.48 * descriptors[chosen].reshape(4, 4, 8) / max(1, descriptors[chosen].max())
        for (row, column, turn), length in np.ndenumerate(lengths):
            x, y, angle = column + 0.5, row + 0.5, turn * np.pi / 4
            values.plot(
                [x, x + length * np.cos(angle)], [y, y + length * np.sin(angle)], color=BLUE
            )


def word_patches(paths: Sequence[str], vocabulary: Any, size: int = 6) -> None:
    """For six words, the nearest patch from each of twelve images."""
    paths = paths[:: max(1, len(paths) // 150)]
    grids = [sift_grid(path, 8, size) for path in paths]
    with figure(6, 1, (8, 5), "The patches behind six visual words") as rows:
        for axes, word in zip(rows, np.linspace(0, len(vocabulary) - 1, 6, dtype=int), strict=True):
            gaps = [closest_words(grid.descriptors, [vocabulary[word]], 1)[1] for grid in grids]
            best = np.argsort([gap.min(initial=np.inf) for gap in gaps])[:12]
            found = [
                _patch(load_image(paths[i]), grids[i].points[gaps[i].argmin()], size) for i in best
            ]
            stretched = [(patch - patch.min()) / max(np.ptp(patch), 1e-3) for patch in found]
            picture(axes, np.hstack([np.pad(patch, 1, constant_values=1) for patch in stretched]))
            axes.text(-0.01, 0.5, f"word {word}", ha="right", va="center", transform=axes.transAxes)


def word_map(path: str, vocabulary: Any, bag: Any, size: int = 6) -> None:
    """An image, the word at each place in it, and its histogram."""
    points, descriptors, _ = sift_grid(path, 2, size)
    words = nearest_words(descriptors, vocabulary).reshape(len(np.unique(points[:, 0])), -1)
    colours = np.random.default_rng(0).uniform(0, 0.9, (len(vocabulary), 3))
    with figure(1, 3, (10, 3.2)) as (image, painted, bars):
        picture(image, load_image(path), "The image")
        picture(painted, colours[words], "A colour for each word")
        bars.bar(range(len(bag)), bag, width=1, color=colours)
        bars.set(title="The bag forgets the places", xlabel="word")
