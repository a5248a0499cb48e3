"""Results as charts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from scenelab.datasets import Dataset, describe_name
from scenelab.metrics import Labels, confusion_matrix, mean_accuracy
from scenelab.plots.canvas import BLUE, ORANGE, figure


def confusion(data: Dataset, predicted: Labels) -> None:
    """Each row is a true class, shared out among the predicted ones, in percent."""
    classes, counts = confusion_matrix(data.test_labels, predicted)
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    accuracy = mean_accuracy(data.test_labels, predicted)
    title = f"{accuracy:.1%} mean per-class accuracy on {describe_name(data.name)}"
    side = min(3 + 0.22 * len(classes), 12)
    with figure(1, 1, (side + 0.5, side), title) as (axes,):
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
        axes.set_xticks(range(len(classes)), classes, rotation=45, ha="right")
        axes.set_yticks(range(len(classes)), classes)
        axes.set(xlabel="predicted class (% of the row)", ylabel="true class")
        for row, column in np.argwhere(shares >= 3):
            colour = "white" if shares[row, column] > 55 else "black"
            text = f"{shares[row, column]:.0f}"
            axes.text(column, row, text, ha="center", va="center", color=colour, size=8)


def _name(data: Dataset | str) -> str:
    return data if isinstance(data, str) else describe_name(data.name)


def confusion_counts(
    data: Dataset, true: Labels, predictions: Mapping[str, Labels], part: str = "test"
) -> None:
    """A matrix of counts for each named set of predictions. Every mistake shows, in orange."""
    side = min(2.6 + 0.3 * len(data.classes), 12)
    title = f"{len(true)} {part} examples of {_name(data)}"
    columns = 1 if len(predictions) % 2 else 2
    rows = len(predictions) // columns
    with figure(rows, columns, ((side + 0.3) * columns, side * rows), title) as axes:
        for each, (name, predicted) in zip(axes, predictions.items(), strict=True):
            classes, counts = confusion_matrix(true, predicted)
            shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
            each.imshow(shares, cmap="Blues", vmin=0, vmax=3)  # pale, so that the counts read
            each.set_xticks(range(len(classes)), classes, rotation=45, ha="right")
            each.set_yticks(range(len(classes)), classes)
            each.set(xlabel="predicted class", ylabel="true class")
            each.set_title(f"{name}: {counts.sum() - counts.trace()} wrong")
            for row, column in np.argwhere(counts):
                style = {} if row == column else {"color": ORANGE, "weight": "bold"}
                each.text(column, row, counts[row, column], ha="center", va="center", **style)


def ranked_classes(
    data: Dataset | str, rankings: Any, query_labels: Labels, gallery_labels: Labels
) -> None:
    """For one query of each class, the classes of the whole gallery in the order of its ranking."""
    classes, codes = np.unique(gallery_labels, return_inverse=True)
    names, queries = np.unique(query_labels, return_index=True)
    palette = colormaps["tab10" if len(classes) <= 10 else "turbo"]
    colours = palette(np.arange(len(classes)) / max(10, len(classes)) + 1e-3)
    with figure(1, 1, (9, 1.2 + 0.3 * len(names)), _name(data)) as (axes,):
        strips = colours[codes[np.asarray(rankings)[queries]]]
        extent = (0.5, len(codes) + 0.5, len(names) - 0.5, -0.5)
        axes.imshow(strips, aspect="auto", interpolation="nearest", extent=extent)
        axes.hlines(np.arange(1, len(names)) - 0.5, *extent[:2], color="white", linewidth=4)
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel="rank", ylabel="query")
        keys = [Patch(color=colour) for colour in colours]
        axes.legend(keys, classes.tolist(), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def accuracy_bars(
    data: Dataset | str, accuracies: Mapping[str, float], measure: str = "test accuracy"
) -> None:
    """`data` is what the accuracies were measured on, or its name."""
    with figure(1, 1, (7.5, 0.9 + 0.32 * len(accuracies))) as (axes,):
        bars = axes.barh(list(accuracies), list(accuracies.values()), color=BLUE)
        axes.bar_label(bars, fmt="{:.1%}", padding=3)
        axes.set(xlim=(0, 1.08), xlabel=f"{measure} on {_name(data)}")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.invert_yaxis()


def sweep(
    data: Dataset,
    setting: str,
    scores: Mapping[float, Any],
    seconds: Mapping[float, float] | None = None,
    linear: float | None = None,
) -> None:
    """Cross-validated (mean, spread) against a setting; perhaps times, or a linear SVM's mean."""
    values, (means, spreads) = list(scores), np.array(list(scores.values())).T
    with figure(
        1, 2 if seconds else 1, (10 if seconds else 6, 3.3), describe_name(data.name)
    ) as axes:
        axes[0].errorbar(values, means, spreads, marker="o", capsize=3, color=BLUE)
        axes[0].set(ylabel="cross-validated accuracy")
        axes[0].yaxis.set_major_formatter(PercentFormatter(1, 0))
        if linear is not None:
            axes[0].axhline(linear, color=ORANGE, linestyle="--", label="linear SVM")
            axes[0].legend()
        if seconds:
            axes[1].plot(values, list(seconds.values()), marker="o", color=ORANGE)
            axes[1].set(ylabel="seconds", ylim=0)
        for each in axes:
            each.set(xscale="log", xlabel=setting)
            each.set_xticks(values, [f"{value:g}" for value in values])
            each.minorticks_off()


def learning_curves(
    history: Sequence[Mapping[str, float]], head_epochs: int, data: Dataset | str = ""
) -> None:
    labels = {"loss": "training loss", "accuracy": "validation accuracy"}
    with figure(1, 2, (10, 3.2), _name(data)) as axes:
        for each, (key, label) in zip(axes, labels.items(), strict=True):
            each.plot(
                range(1, len(history) + 1), [epoch[key] for epoch in history], ".-", color=BLUE
            )
            each.axvline(
                head_epochs + 0.5, color=ORANGE, linestyle="--", label="fine-tuning starts"
            )
            each.set(xlabel="epoch", ylabel=label)
        axes[1].yaxis.set_major_formatter(PercentFormatter(1, 0))
        axes[0].legend()
