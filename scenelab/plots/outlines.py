"""Steps toward an object's outline in a screenshot."""

from collections.abc import Sequence

import numpy as np

from scenelab.datasets import Dataset, describe_name
from scenelab.plots.canvas import figure, gallery, picture


def _canny(view: np.ndarray, low: float, high: float) -> np.ndarray:
    import cv2

    return cv2.Canny(np.round(255 * view).astype(np.uint8), low, high) > 0


def darker_than(data: Dataset, view: np.ndarray, levels: Sequence[float]) -> None:
    """A view, and in white its pixels below each level of brightness."""
    kept = [(view.mean(axis=2) < level, f"darker than {level:g}") for level in levels]
    gallery([(view, "screenshot"), *kept], len(kept) + 1, describe_name(data.name))


def canny_edges(data: Dataset, view: np.ndarray, low: float, high: float) -> None:
    """What Canny's thresholds make of each peak of the gradient. The smaller one is the low one."""
    low, high = sorted((low, high))
    colours = np.zeros((*view.shape[:2], 3))
    colours[_canny(view, 0, 0)] = 0.3
    colours[_canny(view, low, high)] = (1, 0.55, 0)
    colours[_canny(view, high, high)] = 1
    title = (
        f"{describe_name(data.name)}: low = {low:g}, high = {high:g}\n"
        "white: strong; orange: weak, but kept; grey: dropped"
    )
    # One picture of bytes draws much faster than two of floats, which a slider needs.
    both = np.round(255 * np.hstack([view, colours])).astype(np.uint8)
    with figure(1, 1, (6.6, 3.7)) as (axes,):
        picture(axes, both, title, interpolation="nearest")


def closings(data: Dataset, view: np.ndarray, widths: Sequence[int]) -> None:
    """A view's edges after a closing of each width, in white, and what they enclose, in blue."""
    from scipy import ndimage

    edges, items = _canny(view, 50, 120), [(view, "screenshot")]
    for width in widths:
        closed = ndimage.grey_closing(edges, width)
        colours = ndimage.binary_fill_holes(closed)[..., None] * np.array([0.2, 0.5, 0.9])
        colours[closed] = 1
        items.append((colours, f"closing of width {width}" if width > 1 else "no closing"))
    with figure(1, len(items), (10, 0.6 + 10 / len(items)), describe_name(data.name)) as axes:
        for each, item in zip(axes, items, strict=True):
            picture(each, *item)
