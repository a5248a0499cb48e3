"""SIFT descriptors and visual words, on the images that they come from."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.patches import Rectangle

from scenelab.descriptors import sift_grid
from scenelab.images import load_image
from scenelab.plots.canvas import BLUE, ORANGE, figure, picture
from scenelab.words import closest_words, nearest_words


def patch_at(image: np.ndarray, point: np.ndarray, size: int) -> np.ndarray:
    top, left = point.astype(int)
    return np.pad(image, 2 * size, mode="edge")[top : top + 4 * size, left : left + 4 * size]


def tile_of(patch: np.ndarray) -> np.ndarray:
    """Stretched to full contrast, in a white frame."""
    stretched = (patch - patch.min()) / max(np.ptp(patch), 1e-3)
    return np.pad(stretched, 1, constant_values=1)


def busiest_patch(path: str, step: int = 16, size: int = 6) -> tuple[np.ndarray, ...]:
    """Where on the grid the contrast is highest: the (y, x), the patch, and dsift's descriptor."""
    image, (points, descriptors, _) = load_image(path), sift_grid(path, step, size)
    chosen = np.argmax([patch_at(image, point, size).std() for point in points])
    return points[chosen], patch_at(image, points[chosen], size), descriptors[chosen]


def _cells(axes: Any, patch: np.ndarray, title: str, **options: Any) -> None:
    picture(axes, patch, title, extent=(0, 4, 4, 0), **options)
    axes.hlines(range(5), 0, 4, color=ORANGE, linewidth=0.8)
    axes.vlines(range(5), 0, 4, color=ORANGE, linewidth=0.8)


def _stars(axes: Any, descriptor: Any, title: str) -> None:
    """In each cell, a line for each direction, as long as its value."""
    _cells(axes, np.ones((4, 4)), title, vmin=0)
    lengths = 0.48 * np.reshape(descriptor, (4, 4, 8)) / max(1e-9, np.max(descriptor))
    row, column, turn = np.indices(lengths.shape)
    middles = (column + 0.5 + 1j * (row + 0.5)).ravel()
    ends = np.array([middles, middles + (lengths * np.exp(1j * turn * np.pi / 4)).ravel()])
    rays = np.dstack([ends.real.T, ends.imag.T])
    axes.add_collection(LineCollection(list(rays), color=BLUE))


def sift_grid_on(path: str, step: int = 16, size: int = 6) -> None:
    """Where descriptors are taken, one of the patches, and its 4 x 4 x 8 values."""
    points = sift_grid(path, step, size).points
    point, close_up, descriptor = busiest_patch(path, step, size)
    with figure(1, 3, (10, 3.5)) as (whole, patch, values):
        picture(whole, load_image(path), f"{len(points)} descriptors at step {step}")
        whole.scatter(*points.T[::-1], s=5, color="gold")
        corner = tuple(point[::-1] - 2 * size)
        whole.add_patch(Rectangle(corner, 4 * size, 4 * size, fill=False, color="red", linewidth=2))
        _cells(patch, close_up, f"One patch: 4 x 4 cells of {size} pixels")
        _stars(values, descriptor, "Its 8 gradient directions in each cell")


def sift_steps(patch: np.ndarray, gradients: Any, descriptors: Mapping[str, Any]) -> None:
    """A patch under its (magnitude, angle) gradients, and beside it descriptors of it, by name."""
    magnitude, angle = np.asarray(gradients)
    with figure(1, 1 + len(descriptors), (10, 3.5)) as (first, *others):
        picture(first, patch, "The gradients point toward the light")
        arrows = magnitude * np.exp(1j * angle) / max(1e-9, magnitude.max())
        style = {"angles": "xy", "scale_units": "xy", "scale": 0.4, "width": 0.007}
        first.quiver(arrows.real, arrows.imag, color="darkorange", **style)
        for axes, (name, descriptor) in zip(others, descriptors.items(), strict=True):
            _stars(axes, descriptor, name)


class WordPatches:
    """Finds, in each of some images, the patch that is nearest to each visual word."""

    def __init__(self, paths: Sequence[str], vocabulary: Any, size: int = 6) -> None:
        self._vocabulary, self._size = vocabulary, size
        self._images, self._points, gaps = [], [], []
        for path in paths[:: max(1, len(paths) // 150)]:
            grid = sift_grid(path, 8, size)
            nearest, distances = closest_words(vocabulary, grid.descriptors, 1)
            self._images.append(load_image(path))
            self._points.append(grid.points[nearest[:, 0]])
            gaps.append(distances[:, 0])
        self._ranking = np.argsort(gaps, axis=0)  # of the images, for each word

    def mosaic(self, word: int, rows: int, columns: int) -> np.ndarray:
        """The best patches of a word, each stretched to full contrast."""
        tiles = []
        for i in np.resize(self._ranking[:, word], rows * columns):
            patch = patch_at(self._images[i], self._points[i][word], self._size)
            tiles.append(tile_of(patch))
        return np.block([tiles[at : at + columns] for at in range(0, len(tiles), columns)])

    def show(self, word: int = 0) -> None:
        with figure(1, 2, (8, 3.2)) as (centre, patches):
            _stars(centre, self._vocabulary[word], f"Word {word}")
            picture(patches, self.mosaic(word, 4, 6), "Its nearest patches, from different images")


def word_patches(paths: Sequence[str], vocabulary: Any, size: int = 6) -> None:
    """For six words, the nearest patch from each of twelve images."""
    found = WordPatches(paths, vocabulary, size)
    with figure(6, 1, (8, 5), "The patches behind six visual words") as rows:
        for axes, word in zip(rows, np.linspace(0, len(vocabulary) - 1, 6, dtype=int), strict=True):
            picture(axes, found.mosaic(word, 1, 12))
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
