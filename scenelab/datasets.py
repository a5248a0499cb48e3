"""Labelled images or 3D objects, split into training and test sets."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath

from data_scripts import meshes, modelnet, plugs, practice, scenes
from data_scripts.store import data_folder
from scenelab.errors import DataError
from scenelab.folders import ByClass, files_under, read_split, subfolders, walk
from scenelab.images import SUFFIXES
from scenelab.metrics import Labels, class_accuracies
from scenelab.objects import objects_in, view_files, without_parallel_masks

SCENE_SETS = ("scenes", "scenes-full", "practice")
OBJECT_SETS = (*plugs.MESHES, *modelnet.EDITIONS)
CLASSIC_TEST_IMAGES = 100  # a class: the first by name
_PLUG_SET = re.compile(r"(plugs|hard-plugs)(?:-(\d+))?")  # its kind, and perhaps a seed


@dataclass(frozen=True, repr=False)
class Dataset:
    """A path is an image file or, for a 3D object, the folder of its views or its first view."""

    name: str
    train_paths: list[str]
    train_labels: list[str]
    test_paths: list[str]
    test_labels: list[str]
    weights: dict[str, float] = field(default_factory=dict)  # where classes differ in cost
    from_meshes: bool = False  # so each object's views go evenly around it
    folder: Path | None = None  # of a user's own data
    from_screenshots: bool = False  # of a CAD viewer, in which colour and mirroring mean nothing

    @property
    def classes(self) -> list[str]:
        return sorted(set(self.train_labels))

    @property
    def class_weights(self) -> dict[str, float]:
        return self.weights or dict.fromkeys(self.classes, 1.0)

    @property
    def splits(self) -> tuple[list[str], list[str]]:
        return self.train_paths, self.test_paths

    def weighted_accuracy(self, predicted: Labels) -> float:
        """Each class's accuracy, counted by what its test examples weigh together."""
        accuracies = class_accuracies(self.test_labels, predicted)
        stakes = {c: self.class_weights.get(c, 0) * self.test_labels.count(c) for c in accuracies}
        return sum(accuracies[c] * stake for c, stake in stakes.items()) / sum(stakes.values())

    def first(self, each: int) -> Dataset:
        """At most so many training and so many test examples of each class."""
        train, test = (first_of_each(part, each) for part in (self.train_labels, self.test_labels))
        name = f"{describe_name(self.name)}, cut to {each} a class"
        return replace(self._rows(train, test), name=name, folder=None)

    def evened_out(self, most: int) -> Dataset:
        """At most so many training examples of each class, evenly spaced, and all test examples."""
        kept = []
        for name in self.classes:
            own = [i for i, label in enumerate(self.train_labels) if label == name]
            count = min(most, len(own))
            kept += [own[i * len(own) // count] for i in range(count)]
        return self._rows(sorted(kept), range(len(self.test_paths)))

    def _rows(self, train: Sequence[int], test: Sequence[int]) -> Dataset:
        return replace(
            self,
            train_paths=[self.train_paths[i] for i in train],
            train_labels=[self.train_labels[i] for i in train],
            test_paths=[self.test_paths[i] for i in test],
            test_labels=[self.test_labels[i] for i in test],
        )

    def __repr__(self) -> str:
        return (
            f"{describe_name(self.name)}: {len(self.classes)} classes, "
            f"{len(self.train_paths):,} training and {len(self.test_paths):,} test examples"
        )


def first_of_each(labels: list[str], limit: int) -> list[int]:
    """The positions of the first `limit` of each label."""
    seen: Counter[str] = Counter()
    kept = []
    for i, label in enumerate(labels):
        seen[label] += 1
        if seen[label] <= limit:
            kept.append(i)
    return kept


def describe_name(name: str) -> str:
    """A data set's name, and that it is generated if it is."""
    is_generated = name == "practice" or _PLUG_SET.fullmatch(name)
    return f"{name} (generated)" if is_generated else name


def default_name() -> str:
    """The real scenes if they are installed, else the generated practice set."""
    return "scenes" if scenes.folder().is_dir() else "practice"


def load_dataset(name: str, *, base: Path | None = None) -> Dataset:
    """Load one of `SCENE_SETS`, or a folder of your own images with one subfolder a class."""
    images = partial(files_under, suffixes=SUFFIXES)
    if name == "practice":
        return _dataset(name, *read_split(practice.install(), images))
    if name in SCENE_SETS:
        _require(scenes.folder(), "scenes")
        train, test = read_split(scenes.folder(), images)
        limit = CLASSIC_TEST_IMAGES if name == "scenes" else None
        return _dataset(name, train, {label: paths[:limit] for label, paths in test.items()})
    folder = _own_folder(name, base, SCENE_SETS)
    return _own(folder, *read_split(folder, images))


def load_objects(name: str) -> Dataset:
    """Load one of `OBJECT_SETS`, or a folder with meshes or views for each class.

    "plugs-1", "hard-plugs-2" and so on are plugs generated from other seeds.
    """
    if match := _PLUG_SET.fullmatch(name):
        split = read_split(plugs.install(int(match[2] or 0), match[1]), subfolders)
        return replace(_dataset(name, *split, plugs.WEIGHTS), from_screenshots=True)
    if name in modelnet.EDITIONS:
        return replace(_modelnet(name), from_meshes=True)
    folder = _own_folder(name, None, OBJECT_SETS)
    if next(walk(folder, meshes.SUFFIXES), None):
        return replace(_own(folder, *_rendered(folder)), from_meshes=True)
    return _own(folder, *_pictured(folder))


def _own(folder: Path, train: ByClass, test: ByClass) -> Dataset:
    return replace(_dataset(folder.name + "/", train, test), folder=folder)


def _require(path: Path, name: str) -> None:
    if not path.exists():
        raise DataError(f"{name} is not installed in {data_folder()}. Run `scenelab data {name}`.")


def _own_folder(name: str, base: Path | None, known: tuple[str, ...]) -> Path:
    folder = ((base or Path.cwd()) / Path(name).expanduser()).resolve()
    if not folder.is_dir():
        raise DataError(f"{name!r} is neither a folder nor one of: {', '.join(known)}.")
    return folder


def _pictured(folder: Path) -> tuple[ByClass, ByClass]:
    train, test = read_split(without_parallel_masks(folder), objects_in)
    first = next(iter(train.values()))[0]
    is_one_each = all(len(objects) == 1 for objects in train.values())
    if first.is_file() and (is_one_each or _have_one_view(train)):
        raise DataError(
            f"From names such as {first.name}, it is not clear which images in {folder} show the "
            "same object. Name views like chair7_v01.png, or give each object a folder."
        )
    return train, test


def _have_one_view(objects: ByClass) -> bool:
    return all(len(view_files(path)) == 1 for paths in objects.values() for path in paths)


def _modelnet(name: str) -> Dataset:
    index = modelnet.index_file(name)
    _require(index, name)
    splits: dict[str, ByClass] = {"train": {}, "test": {}}
    objects = json.loads(index.read_text())
    for split, label, views in objects:
        splits[split].setdefault(label, []).append(index.parent / views)
    if len(objects) < (whole := modelnet.EDITIONS[name].meshes):
        name += f" (partial: {len(objects):,} of {whole:,} meshes)"
    return _dataset(name, splits["train"], splits["test"])


def views_of_meshes(files: list[Path], home: Path) -> dict[PurePath, Path]:
    """The folder of views of each mesh that is not broken. They are kept by `home`."""
    for file in files:
        meshes.require_size(file, file.stat().st_size)
    store = data_folder() / "rendered" / hashlib.sha256(bytes(home)).hexdigest()[:16]
    done = meshes.render_all(((file, file.read_bytes()) for file in files), "ring", store)
    return {result.mesh: store / result.views for result in done if not result.problem}


def _rendered(folder: Path) -> tuple[ByClass, ByClass]:
    """The split of a folder of meshes, each replaced by the folder of its views."""
    views = views_of_meshes(files_under(folder, meshes.SUFFIXES), folder)
    return read_split(
        folder, lambda sub: [views[file] for file in walk(sub, meshes.SUFFIXES) if file in views]
    )


def _dataset(
    name: str, train: ByClass, test: ByClass, weights: dict[str, float] | None = None
) -> Dataset:
    def flatten(examples: ByClass) -> tuple[list[str], list[str]]:
        paths = [str(path) for label in examples for path in examples[label]]
        return paths, [label for label in examples for _ in examples[label]]

    return Dataset(name, *flatten(train), *flatten(test), dict(weights or {}))
