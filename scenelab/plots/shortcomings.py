"""Where a method falls short, shown on real images."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist

from scenelab.datasets import Dataset, first_of_each
from scenelab.descriptors import sift_grid
from scenelab.images import load_image
from scenelab.pipelines.pyramids import SIZE, word_map
from scenelab.plots.canvas import BLUE, ORANGE, figure, gallery, picture
from scenelab.plots.scenes import SIDE
from scenelab.plots.words import patch_at, tile_of
from scenelab.views import thumbnail
from scenelab.words import kmeans, nearest_words


def same_bag(images: Mapping[str, np.ndarray], vocabulary: np.ndarray) -> None:
    """Two images of one size, and their word counts back to back."""
    counts = []
    with figure(1, 3, (10, 3.2)) as (*pictures, bars):
        styles = zip(pictures, images.items(), (1, -1), (BLUE, ORANGE), strict=True)
        for each, (name, image), sign, colour in styles:
            counts.append(np.bincount(word_map(image, vocabulary).words, minlength=len(vocabulary)))
            picture(each, image, name, colour)
            bars.vlines(range(len(vocabulary)), 0, sign * counts[-1], color=colour)
        shared = np.min(counts, axis=0).sum() / counts[0].sum()
        bars.set(title=f"Their bags share {shared:.0%} of the counts", xlabel="word", yticks=[])


def word_flips(image: np.ndarray, vocabulary: np.ndarray) -> None:
    """Where the nearest word changes when an image moves by one pixel."""
    still, moved = image[1:, 1:], image[:-1, :-1]
    before, after = (word_map(each, vocabulary) for each in (still, moved))
    changed = before.words != after.words
    with figure(1, 3, (10, 3.5)) as (left, middle, right):
        picture(left, still, "The image")
        picture(middle, moved, "Moved one pixel down and right")
        picture(right, still, f"{changed.mean():.0%} of the descriptors change their word")
        right.scatter(*before.points[changed].T[::-1], s=4, color="gold")


def glance(data: Dataset) -> None:
    """For some classes, an image's central SIFT patch, and all of the image without its detail."""
    chosen = first_of_each(data.train_labels, 1)
    chosen = chosen[:: max(1, len(chosen) // 5)][:5]
    images = [load_image(data.train_paths[i]) for i in chosen]
    patches = [(patch_at(image, np.divide(image.shape, 2), SIZE), "a patch") for image in images]
    blurred = [
        (gaussian_filter(image, 3), f"{data.train_labels[i]}, blurred")
        for i, image in zip(chosen, images, strict=True)
    ]
    gallery(patches + blurred, len(chosen))


def between(data: Dataset, rows: np.ndarray) -> None:
    """Two training images of one class, and one of another class whose row lies between theirs."""
    labels, distances = np.array(data.train_labels), cdist(rows[::3], rows[::3])
    same = labels[::3, None] == labels[::3]
    trios = []
    for a, b in np.argwhere(np.triu(same & (distances > 0))):
        farther = np.where(same[a], np.inf, distances[[a, b]].max(axis=0))
        trios.append((farther.min() / distances[a, b], a, farther.argmin(), b))
    if not trios:
        return
    _, a, middle, b = min(trios)
    to_a, to_b = distances[middle, [a, b]]
    apart = f"{distances[a, b]:.2f} from its classmate"
    notes = (
        apart,
        f"{to_a:.2f} from the left, {to_b:.2f} from the right",
        "",
    )
    with figure(1, 3, (9, 3.4), "Distances between square-rooted bags") as axes:
        for each, i, note in zip(axes, 3 * np.array([a, middle, b]), notes, strict=True):
            picture(each, load_image(data.train_paths[i]), f"{labels[i]}\n{note}")


def within_words(paths: Sequence[str], size: int = 6) -> None:
    """Random patches of four words, from a vocabulary of 128."""
    paths = paths[:: max(1, len(paths) // 40)]
    grids = [sift_grid(path, 12, size) for path in paths]
    places = [
        (path, point) for path, grid in zip(paths, grids, strict=True) for point in grid.points
    ]
    descriptors = np.concatenate([grid.descriptors for grid in grids])
    words = nearest_words(descriptors, kmeans(descriptors, min(128, len(descriptors))))
    commonest = np.argsort(-np.bincount(words))
    random = np.random.default_rng(0)
    with figure(4, 1, (8, 3.2), "To a bag, all the patches in a row are the same") as rows:
        for axes, word in zip(rows, commonest[5::8], strict=False):
            members = random.choice(np.flatnonzero(words == word), 12)
            found = [patch_at(load_image(places[i][0]), places[i][1], size) for i in members]
            picture(axes, np.hstack([tile_of(patch) for patch in found]))
            axes.text(-0.01, 0.5, f"word {word}", ha="right", va="center", transform=axes.transAxes)


def most_alike(data: Dataset, products: np.ndarray, feature: str) -> None:
    """Five test images, each with the training images that have the largest dot products."""
    queries = first_of_each(data.test_labels, 1)
    rankings = np.argsort(-products, axis=1)[:, :6]
    items: list[tuple[Any, ...]] = []
    for query in queries[:: max(1, len(queries) // 5)][:5]:
        truth = data.test_labels[query]
        items.append((thumbnail(data.test_paths[query], SIDE), f"query: {truth}"))
        for i in rankings[query]:
            label = data.train_labels[i]
            colour = "black" if label == truth else ORANGE
            items.append((thumbnail(data.train_paths[i], SIDE), label, colour))
    title = f"Test images and their nearest training images by {feature}; other classes in orange"
    gallery(items, 1 + rankings.shape[1], title)
