"""Figures and rows of pictures."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import matplotlib.pyplot as plt

BLUE, ORANGE = "#2b6cb0", "#c05621"

_kept: ContextVar[list[bytes]] = ContextVar("kept")  # where figures go, in place of the screen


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
            if (kept := _kept.get(None)) is None:
                plt.show()
            else:
                canvas.savefig(png := io.BytesIO(), format="png", pil_kwargs={"compress_level": 1})
                kept.append(png.getvalue())
        finally:
            plt.close(canvas)


def pictures_of(draw: Callable[[], None]) -> list[bytes]:
    """The figures that `draw` would show, as PNG files."""
    with _kept.set([]):
        draw()
        return _kept.get()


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
