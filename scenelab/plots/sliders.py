"""A figure that follows sliders."""

import inspect
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from scenelab.plots.canvas import pictures_of


def explore(draw: Callable[..., None], **choices: Sequence[Any]) -> None:
    """Show the figure that `draw` makes, below a slider for each of the named arguments.

    The sliders start at `draw`'s defaults. The figure is a plain picture, so it stays in the
    saved notebook, and shows where sliders cannot.
    """
    from IPython.display import Image, display
    from ipywidgets import SelectionSlider, VBox

    @lru_cache(maxsize=200)
    def picture_at(*values: Any) -> Image:
        (png,) = pictures_of(lambda: draw(**dict(zip(choices, values, strict=True))))
        return Image(png)

    def current_picture() -> Image:
        return picture_at(*(slider.value for slider in sliders))

    parameters = inspect.signature(draw).parameters
    sliders = [
        SelectionSlider(
            options=list(values),
            value=parameters[name].default,
            description=name.replace("_", " "),
            continuous_update=False,
            style={"description_width": "7em"},
            layout={"width": "28em", "max_width": "95%"},
        )
        for name, values in choices.items()
    ]
    first = current_picture()
    panel = VBox(sliders)._repr_mimebundle_() | {"text/plain": "Run this cell to get its sliders."}
    display(panel, raw=True)
    shown = display(first, display_id=True)
    for slider in sliders:
        slider.observe(lambda _: shown.update(current_picture()), "value")
