"""Compare classifiers by cross-validation on the training images, and keep a log of the runs."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from scenelab import plots
from scenelab.datasets import Dataset
from scenelab.descriptors import sift_grid
from scenelab.metrics import Labels, mean_accuracy
from scenelab.plots.canvas import gallery
from scenelab.views import thumbnail
from scenelab.workspace.folder import find_workspace

LOG = "experiments.jsonl"  # beside student_code, with one run a line
_MOST_BARS, _MOST_MISTAKES = 20, 6

Classifier = Callable[[list[str], list[str], list[str]], Labels]


class Run(BaseModel, allow_inf_nan=False):
    name: str
    note: str = ""
    data: str
    accuracies: list[float] = Field(min_length=2)  # of each fold
    seconds: float  # of processor time, on all threads, for one fold
    when: datetime

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.accuracies))

    def __str__(self) -> str:
        gap = 100 * np.ptp(self.accuracies)
        return (
            f"{self.name}: {self.accuracy:.1%}, folds {gap:.1f} points apart, "
            f"{self.seconds:.0f} s a fold"
        )


def run(
    name: str, classify: Classifier, data: Dataset, *, note: str = "", folds: int = 2
) -> list[str]:
    """Cross-validate ``classify(train_paths, train_labels, test_paths)``, and log the result.

    The folds are the same in every run, and the test images are never read.

    Parameters
    ----------
    name, note : str
        What the log calls this run, and anything that you want to remember of it.
    folds : int
        With 2, the scenes give 50 training images a class, as the grader does.

    Returns
    -------
    list of labels
        For each training image, what it was labelled while it was held out.
    """
    paths, labels = np.array(data.train_paths), np.array(data.train_labels)
    if not 2 <= folds <= len(paths):
        raise ValueError(f"`folds` goes from 2 to the number of training images, not {folds}.")
    order = np.random.default_rng(0).permutation(len(paths))  # as in grading, it tells nothing
    fold_of = labels[order].argsort(stable=True).argsort() % folds  # dealt out class by class
    predicted, accuracies = np.empty(len(paths), object), []
    start = time.process_time()
    for fold in range(folds):
        known, unknown = order[fold_of != fold], order[fold_of == fold]
        sift_grid.cache_clear()  # the grader starts with nothing remembered
        answer = classify(paths[known].tolist(), labels[known].tolist(), paths[unknown].tolist())
        accuracies += [mean_accuracy(labels[unknown], answer)]
        predicted[unknown] = answer
    result = Run(
        name=name,
        note=note,
        data=data.name,
        accuracies=accuracies,
        seconds=round((time.process_time() - start) / folds, 1),
        when=datetime.now().astimezone(),
    )
    print(result)
    _append(result)
    return predicted.tolist()


def _log_file() -> Path:
    return find_workspace() / LOG


def _log_bytes() -> bytes:
    return file.read_bytes() if (file := _log_file()).exists() else b""


def _append(result: Run) -> None:
    was_cut_short = _log_bytes()[-1:] not in (b"", b"\n")
    with _log_file().open("ab") as file:
        file.write(b"\n" * was_cut_short + result.model_dump_json().encode() + b"\n")


def history(data: Dataset) -> list[Run]:
    """The logged runs on this data, oldest first. A run that only repeats one replaces it."""
    runs: dict[object, Run] = {}
    for number, line in enumerate(_log_bytes().splitlines(), 1):
        try:
            if line.strip() and (logged := Run.model_validate_json(line)).data == data.name:
                runs[logged.name, logged.note, *logged.accuracies] = logged
        except ValidationError:
            print(f"Line {number} of {LOG} is damaged, and is left out. You may delete it.")
    return list(runs.values())


def show(data: Dataset) -> None:
    """List the log, and draw its latest runs."""
    numbered = list(enumerate(history(data), 1))
    if not numbered:
        print(f"{LOG} has no run on this data yet.")
        return
    for number, logged in numbered:
        print(f"{number:>3}. {logged.when:%d %b %H:%M}  {logged}. {logged.note}".rstrip())
    bars = {f"{number}. {each.name[:40]}": each.accuracy for number, each in numbered[-_MOST_BARS:]}
    plots.accuracy_bars(data, bars, "cross-validated accuracy")


def show_mistakes(data: Dataset, predicted: Labels) -> None:
    """Given what `run` returned, draw its confusions and an image of each of the commonest."""
    plots.confusion(replace(data, test_labels=data.train_labels), predicted)
    pairs = list(zip(data.train_labels, predicted, strict=True))
    commonest = Counter(pair for pair in pairs if pair[0] != pair[1]).most_common(_MOST_MISTAKES)
    items = [
        (
            thumbnail(data.train_paths[pairs.index((truth, guess))], 160),
            f"{truth}, taken for\n{guess} ({count})",
        )
        for (truth, guess), count in commonest
    ]
    if items:
        gallery(items, len(items), "The commonest mistakes, and how often each was made")
