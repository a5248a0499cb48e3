"""Figures and rows of pictures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.pyplot as plt

BLUE, ORANGE = "#2b6cb0", "#c05621"


@contextmanager
def figure(rows: int, columns: int, size: tuple[float, float], title: str = "") -> Iterator[Any]:
    """Yield the axes as one flat array, and then show the figure."""
    style: Any = {"font.size": 9, "axes.titlesize": 9, "text.parse_math": False}
    with plt.rc_context(style | {"axes.spines.top": False, "axes.spines.right": False}):
        canvas, axes = plt.subplots(
            rows, columns, figsize=size, squeeze=False, layout="constrained", facecolor="white"
        )
        try:
            if title:
                canvas.suptitle(title)
            yield axes.ravel()
            plt.show()
        finally:
            plt.close(canvas)


def picture(axes: Any, image: Any, title: str = "", colour: str = "black", **options: Any) -> None:
    axes.imshow(image, **{"cmap": "gray"} | options)
    axes.set_title(title, color=colour)
    axes.set_axis_off()


def gallery(items: Sequence[tuple[Any, ...]], columns: int, title: str = "") -> None:
    """Each item is an image, its caption, and perhaps the caption's colour."""
    rows = -(-len(items) // columns)
    side = min(2.0, 10 / columns)
    with figure(rows, columns, (side * columns, (side + 0.2) * rows + 0.3), title) as axes:
        for each in axes:
            each.set_axis_off()
        for each, item in zip(axes, items, strict=False):
            picture(each, *item)
