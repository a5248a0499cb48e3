"""What the probe saw of a call of train_mvcnn, in the terms that its checks use."""

from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from scenelab.checking.expect import as_array, expect
from scenelab.checking.student import Student
from scenelab.checks.helpers.spies import observe

LABELS = np.repeat(np.arange(4), 20)
EQUAL = [1.0] * 4
VIEWS = 3


def objects(rng: Generator, noise: float = 0.2) -> np.ndarray:
    """Each view's features, for each of `LABELS`."""
    return np.eye(4)[LABELS][:, None] + rng.normal(0, noise, (len(LABELS), VIEWS, 4))


def table(rows: Any, columns: int) -> np.ndarray:
    return as_array(rows, (np.size(rows) // columns, columns))


def expect_whole_objects(seen: dict[str, Any]) -> None:
    expect(
        table(seen["backbone"], 5)[:, 3].all(),
        "The backbone was fed other values than the views that you were given.",
        "The views need no scaling: the backbone does that itself.",
    )
    counts, belong = table(seen["pool"], 2).T
    expect(belong.all(), "Views of different objects were pooled together.", "Batch along axis 0.")
    expect((counts == VIEWS).all(), f"An object has {VIEWS} views, and not all were pooled.")


class Run:
    """Its arrays have a value, or a row, for each time that the classifier scored an object."""

    def __init__(self, seen: dict[str, Any], epochs: int) -> None:
        history = seen["history"]
        expect(
            isinstance(history, list)
            and len(history) == epochs
            and all(isinstance(e, dict) and {"loss", "accuracy"} <= set(e) for e in history),
            f"For {epochs} epochs in all, return a list of {epochs} dicts, "
            'each with a "loss" and an "accuracy". Both stages add theirs.',
        )
        expect_whole_objects(seen)
        self.seen = seen
        self.losses, self.accuracies = (
            as_array([epoch[key] for epoch in history], (epochs,)) for key in ("loss", "accuracy")
        )
        self.backbone_moved, self.statistics_moved, self.head_moved = as_array(seen["moved"], (3,))
        log = table(seen["log"], 13)
        self.call, self.number = log.T[:2].astype(int)
        self.training, self.learned, self.stale = log.T[2:5] > 0
        self.scores, self.gradients = log[:, 5:9], log[:, 9:]
        self.shares, self.labels = softmax(self.scores, axis=1), LABELS[self.number % len(LABELS)]
        self.held_out = np.setdiff1d(self.number, self.number[self.learned])
        self.steps = len(np.unique(self.call[self.learned]))

    def epochs(self) -> list[np.ndarray]:
        """For each epoch, the rows that it learned from."""
        return np.array_split(np.flatnonzero(self.learned), len(self.losses))

    def true_losses(self, *, by_batch: bool = False) -> list[float]:
        """For each epoch, the mean cross-entropy of the objects it learned from, or of batches."""
        losses = -np.log(np.maximum(self.shares[np.arange(len(self.labels)), self.labels], 1e-30))
        weights = 1 / np.bincount(self.call)[self.call] ** by_batch
        return [np.average(losses[rows], weights=weights[rows]) for rows in self.epochs()]


def observe_runs(
    student: Student, features: np.ndarray, runs: list[dict[str, Any]], *targets: Any
) -> list[dict[str, Any]]:
    """`targets` are the labels and the class weights."""
    data = features, *(targets or (LABELS, EQUAL))
    return observe(student, "train_mvcnn", *data, runs=runs, concessions=student.concessions)[
        "runs"
    ]


def train(
    student: Student,
    features: np.ndarray,
    *epochs: int,
    weights: list[float] = EQUAL,
    **options: Any,
) -> Run:
    (seen,) = observe_runs(
        student, features, [{"epochs": list(epochs), **options}], LABELS, weights
    )
    run = Run(seen, sum(epochs))
    expect(
        run.steps >= sum(epochs),
        f"With {list(epochs)} epochs, a loss was sent back through the model {run.steps} times.",
        "Each batch of each epoch needs its loss.backward().",
    )
    return run
