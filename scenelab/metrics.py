"""How well predictions match the truth."""

from collections.abc import Sequence

import numpy as np

Labels = Sequence[str] | np.ndarray


def confusion_matrix(true_labels: Labels, predicted_labels: Labels) -> tuple[list[str], np.ndarray]:
    """The sorted classes, and counts with a row a true class and a column a predicted class."""
    true, predicted = np.asarray(true_labels), np.asarray(predicted_labels)
    if true.shape != predicted.shape or true.ndim != 1 or not len(true):
        raise ValueError(
            f"Need one prediction for each true label, but their shapes are "
            f"{predicted.shape} and {true.shape}."
        )
    classes, codes = np.unique(np.concatenate([true, predicted]), return_inverse=True)
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (codes[: len(true)], codes[len(true) :]), 1)
    return classes.tolist(), counts


def class_accuracies(true_labels: Labels, predicted_labels: Labels) -> dict[str, float]:
    """For each true class, the share of its images that were labelled correctly."""
    classes, counts = confusion_matrix(true_labels, predicted_labels)
    rows = enumerate(zip(classes, counts, strict=True))
    return {name: float(row[i] / row.sum()) for i, (name, row) in rows if row.any()}


def mean_accuracy(true_labels: Labels, predicted_labels: Labels) -> float:
    """Mean per-class accuracy, from 0 to 1: every class counts the same, whatever its size."""
    return float(np.mean(list(class_accuracies(true_labels, predicted_labels).values())))


def overlap(mask: np.ndarray, other: np.ndarray) -> float:
    """Intersection over union of two bool masks, from 0 to 1."""
    union = np.count_nonzero(mask | other)
    return np.count_nonzero(mask & other) / union if union else 1.0
