"""Cross-validated accuracies, each with its spread."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
from matplotlib.ticker import PercentFormatter

from scenelab.datasets import Dataset, describe_name
from scenelab.plots.canvas import BLUE, ORANGE, figure

type Scores = Mapping[str, tuple[float, float]]  # by name, a mean and a spread


def score_bars(data: Dataset, scores: Scores) -> None:
    means, spreads = np.array(list(scores.values())).T
    with figure(1, 1, (7.5, 0.9 + 0.32 * len(scores))) as (axes,):
        bars = axes.barh(list(scores), means, xerr=spreads, capsize=3, color=BLUE)
        labels = [f"{mean:.1%} ± {100 * spread:.1f}" for mean, spread in scores.values()]
        axes.bar_label(bars, labels, padding=4)
        measure = f"cross-validated accuracy and its spread on {describe_name(data.name)}"
        axes.set(xlim=(0, 1.2), xticks=np.linspace(0, 1, 6), xlabel=measure)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.invert_yaxis()


def score_lines(data: Dataset, setting: str, methods: Mapping[str, Scores]) -> None:
    """A line for each method, against a setting that they share."""
    with figure(1, 1, (6, 3.3), describe_name(data.name)) as (axes,):
        for (name, scores), colour in zip(methods.items(), cycle((BLUE, ORANGE))):
            means, spreads = np.array(list(scores.values())).T
            axes.errorbar(
                list(scores), means, spreads, marker="o", capsize=3, color=colour, label=name
            )
        axes.set(xlabel=setting, ylabel="cross-validated accuracy")
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.legend()
