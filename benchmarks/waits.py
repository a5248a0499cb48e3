"""Everything else that users wait for: ``python -m benchmarks.waits [SECTION ...]``."""

import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from PIL import Image

from autograder.assignment.full import load_assignment
from autograder.authoring.catalogue import solution_files
from benchmarks.measure import python, row, scenelab
from scenelab.datasets import load_dataset
from scenelab.workspace.files import write_files

_CELL = """
import sys, timeit
from scenelab.lesson import check
print(round(timeit.repeat(lambda: check(sys.argv[1]), number=1, repeat=2)[1], 2))
"""


def commands(folder: Path) -> None:
    write_files(folder, solution_files(assignment := load_assignment()))
    row("`scenelab --help`", scenelab("--help"))
    row("`import scenelab.lesson`", python("-c", "import scenelab.lesson"))
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / ".numba")):
        for when in ("first", "later"):
            row(f"Loading every Numba kernel, {when}", python("-m", "scenelab.warm_up"))
    for task in assignment.tasks:
        command, cell = scenelab("check", task, cwd=folder), python("-c", _CELL, task, cwd=folder)
        row(f"`scenelab check {task}`", command, f"again in a notebook {cell.output.split()[-1]} s")
    scenes = Path(load_dataset("scenes").train_paths[0]).parents[2]
    with mock.patch.dict(os.environ, SCENELAB_DATA=str(folder / ".data")):
        row("`scenelab data scenes --from`", scenelab("data", "scenes", "--from", scenes))
        for name in ("practice", "hard-plugs"):
            row(f"`scenelab data {name}`", scenelab("data", name))
        if source := os.environ.get("MODELNET"):
            row(
                "`scenelab data modelnet10 --from`",
                scenelab("data", "modelnet10", "--from", source),
            )


def sizes(folder: Path) -> None:
    """`bow-svm` on the scenes, resized and repeated; their accuracy means nothing."""
    data = load_dataset("scenes")
    for count, size in (
        (150, (64, 64)),
        (150, (4000, 3000)),
        (4500, (256, 256)),
        (45_000, (256, 256)),
    ):
        root, made = folder / f"{count}-{size[0]}", []
        for number in range(count):
            source = number * 101 % 1500
            target = root / data.train_labels[source] / f"{number}.jpg"
            target.parent.mkdir(parents=True, exist_ok=True)
            if number < 1500:
                Image.open(data.train_paths[source]).resize(size).save(target)
                made.append(target)
            else:
                target.hardlink_to(made[number % 1500])
        cost = scenelab("run", "bow-svm", "--solution", "reference", "--data", root)
        row(f"`bow-svm`, {count:,} images of {size[0]} x {size[1]}", cost)


_OBJECTS = """
import sys
from autograder import reference
from scenelab.datasets import load_objects
from scenelab.pipelines.multiview import multiview_bow

data = load_objects("modelnet10").first(int(sys.argv[1]))
multiview_bow(reference, data)
print(sum(map(len, data.splits)))
"""


def objects(folder: Path) -> None:
    for each in (22, 10_000):
        cost = python("-c", _OBJECTS, each)
        row(f"`multiview-bow`, {int(cost.output):,} meshes of ModelNet10", cost)


if __name__ == "__main__":
    for section in (commands, sizes, objects):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as name:
                section(Path(name))
