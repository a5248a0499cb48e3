"""The reference's accuracy: ``python -m benchmarks.results [scenes | plugs | modelnet10]``."""

import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from autograder import reference
from benchmarks.measure import row, scenelab
from scenelab.datasets import Dataset, load_dataset, load_objects
from scenelab.metrics import mean_accuracy
from scenelab.models.file import read_model
from scenelab.models.network import network_of
from scenelab.pipelines import PIPELINES

# Pipeline: its data, and the figure of a published student report on the classic assignment.
SCENES = {
    "tiny-nn": ("scenes", "22.6"),
    "bow-nn": ("scenes", "51.6"),
    "bow-svm": ("scenes", "65.3"),
    "pyramid": ("scenes", "70"),
    "combined": ("scenes", "78.8"),
    "fisher": ("scenes-full", ""),
    "deep": ("scenes-full", ""),
}


class Remembering:
    """The reference, which runs the frozen network on each image once for all the splits."""

    def __init__(self) -> None:
        self._rows: dict[str, np.ndarray] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(reference, name)

    def deep_features(self, paths: Sequence[str], network: Any) -> np.ndarray:
        if new := [path for path in paths if path not in self._rows]:
            self._rows.update(zip(new, reference.deep_features(new, network), strict=True))
        return np.array([self._rows[path] for path in paths])


def random_split(name: str, seed: int) -> Dataset:
    """100 training images a class, and 100 test images or, for scenes-full, all the others."""
    whole, rng = load_dataset("scenes-full"), np.random.default_rng(seed)
    paths, labels = (
        np.array(whole.train_paths + whole.test_paths),
        np.array(whole.train_labels + whole.test_labels),
    )
    shuffled = [rng.permutation(np.flatnonzero(labels == label)) for label in whole.classes]
    train = np.concatenate([members[:100] for members in shuffled])
    test = np.concatenate(
        [members[100 : 200 if name == "scenes" else None] for members in shuffled]
    )
    return Dataset(
        name, *(part[rows].tolist() for rows in (train, test) for part in (paths, labels))
    )


def scenes() -> None:
    row("Pipeline", "Data", "Reported", "Ours", "5 random splits")
    code = Remembering()
    for name, (data, reported) in SCENES.items():
        splits = [load_dataset(data), *(random_split(data, seed) for seed in range(5))]
        own, *others = (
            100 * mean_accuracy(s.test_labels, PIPELINES[name].predict(code, s)) for s in splits
        )
        row(
            f"`{name}`",
            f"`{data}`",
            reported,
            f"{own:.1f}",
            f"{np.mean(others):.1f} ± {np.std(others, ddof=1):.1f}",
        )


def _run(pipeline: str, data: str, *options: str | Path) -> None:
    cost = scenelab("run", pipeline, "--solution", "reference", "--data", data, "--json", *options)
    result = json.loads(cost.output)
    accuracy = result.get("weighted_accuracy", result["accuracy"])
    each = f", {100 * share:.1f} of the objects" if (share := result.get("object_accuracy")) else ""
    row(f"`{pipeline}`", result["dataset"], f"{100 * accuracy:.1f}{each}", cost)


def plugs() -> None:
    for name in ("hard-plugs", "hard-plugs-1", "hard-plugs-2"):
        _run("multiview-bow", name)
        _run("mvcnn", name)


def modelnet10() -> None:
    _run("multiview-bow", "modelnet10")
    with tempfile.TemporaryDirectory() as folder:
        _run("mvcnn", "modelnet10", "--save", file := Path(folder, "model"))
        network, recipe = network_of(reference, read_model(file))
    data = load_objects("modelnet10")
    descriptors = reference.embed_objects(network, recipe.views(data.test_paths)).cpu().numpy()
    # Each test mesh is a query among the others.
    rankings = reference.rank_shapes(descriptors, descriptors)
    others = np.array([ranking[ranking != query] for query, ranking in enumerate(rankings)])
    score = reference.mean_average_precision(others, data.test_labels, data.test_labels)
    row("`mvcnn`, retrieval mAP", data.name, f"{100 * score:.1f}", "")


if __name__ == "__main__":
    for section in (scenes, plugs, modelnet10):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
