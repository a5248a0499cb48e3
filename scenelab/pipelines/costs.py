"""Tune a linear classifier where some mistakes cost more than others."""

from collections.abc import Callable
from typing import Any

import numpy as np

CHOICES = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)


def centre_and_spread(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """To subtract and to divide by, so that rare words count fully, in rows of about length 1."""
    spread = rows.std(axis=0)
    spread += 0.3 * spread.mean() + 1e-9  # a word that hardly occurs is not blown up
    return rows.mean(axis=0), spread * np.sqrt(np.sum(rows.var(axis=0) / spread**2) or 1)


def cheapest_c(
    classify: Callable[..., Any], rows: np.ndarray, labels: np.ndarray, costs: np.ndarray
) -> float:
    """The one of `CHOICES` whose mistakes cost least, as each third is predicted from the others.

    It calls ``classify(train, labels, test, C=C)``. `costs` has a value for each row.
    """
    thirds = [np.arange(len(rows)) % 3 == third for third in range(3)]

    def cost(held: np.ndarray, C: float) -> float:
        predicted = classify(rows[~held], labels[~held].tolist(), rows[held], C=C)
        return float(costs[held] @ (labels[held] != predicted))

    # Of equally cheap ones, the largest fits the common classes best.
    return min(reversed(CHOICES), key=lambda C: sum(cost(held, C) for held in thirds))
