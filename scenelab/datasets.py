"""Labelled images, split into training and test sets."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from data_scripts import practice, scenes
from scenelab.errors import DataError
from scenelab.images import SUFFIXES

NAMES = ("scenes", "scenes-full", "practice")
CLASSIC_TEST_IMAGES = 100  # a class: the first by name
MAX_IMAGES = 200_000

ImagesByClass = dict[str, list[Path]]


@dataclass(frozen=True, repr=False)
class Dataset:
    name: str
    train_paths: list[str]
    train_labels: list[str]
    test_paths: list[str]
    test_labels: list[str]

    @property
    def classes(self) -> list[str]:
        return sorted(set(self.train_labels))

    def __repr__(self) -> str:
        origin = " (generated)" if self.name == "practice" else ""
        return (
            f"{self.name}{origin}: {len(self.classes)} classes, "
            f"{len(self.train_paths):,} training and {len(self.test_paths):,} test images"
        )


def default_name() -> str:
    """The real scenes if they are installed, else the generated practice set."""
    return "scenes" if scenes.folder().is_dir() else "practice"


def load_dataset(name: str, *, base: Path | None = None) -> Dataset:
    """Load one of `NAMES`, or a folder of your own images with one subfolder a class."""
    if name == "practice":
        return _from_folder(name, practice.install())
    if name in NAMES:
        if not scenes.folder().is_dir():
            raise DataError(
                f"The scenes are not installed in {scenes.folder().parent}. "
                "Run `scenelab data scenes`."
            )
        return _from_folder(name, scenes.folder(), CLASSIC_TEST_IMAGES if name == "scenes" else None)
    folder = ((base or Path.cwd()) / Path(name).expanduser()).resolve()
    if not folder.is_dir():
        raise DataError(f"{name!r} is neither a folder nor one of: {', '.join(NAMES)}.")
    # A folder is never mistaken for the built-in set of the same name.
    return _from_folder(folder.name + "/", folder)


def _is_stray(path: Path) -> bool:
    return path.name.startswith(".") or path.name == "__MACOSX"


def _subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_dir() and not _is_stray(path))


def _images_under(folder: Path) -> list[Path]:
    images = []
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if _is_stray(path):
            continue
        if path.suffix.lower() in SUFFIXES:
            images.append(path)
        elif path.suffix.lower() in (".heic", ".heif"):
            raise DataError(f"Cannot read the image {path}: save HEIC photos as JPEG first.")
        elif path.is_dir() and not path.is_symlink():
            images += _images_under(path)
        if len(images) > MAX_IMAGES:
            raise DataError(f"{folder} holds over {MAX_IMAGES:,} images, which is the limit.")
    return images


def _images_by_class(folder: Path) -> ImagesByClass:
    found = {subfolder.name: _images_under(subfolder) for subfolder in _subfolders(folder)}
    return {name: images for name, images in found.items() if images}


def _read_split(folder: Path) -> tuple[ImagesByClass, ImagesByClass]:
    parts = {subfolder.name.lower(): subfolder for subfolder in _subfolders(folder)}
    if len(parts) == 1 and _subfolders(only := next(iter(parts.values()))):
        return _read_split(only)  # a wrapper folder, or train/ alone
    held_out = next((parts[n] for n in ("test", "val", "valid", "validation") if n in parts), None)
    if "train" in parts and held_out:
        train = _images_by_class(parts["train"])
        spelling = {name.casefold(): name for name in train}
        test = _images_by_class(held_out)
        return train, {spelling.get(name.casefold(), name): test[name] for name in test}
    train, test = {}, {}
    for name, images in _images_by_class(folder).items():
        if len(images) < 2:
            raise DataError(f"{folder / name} needs two images at least, to train and to test.")
        order = np.random.default_rng(0).permutation(len(images))
        held = max(1, len(images) // 3)
        test[name] = [images[i] for i in sorted(order[:held])]
        train[name] = [images[i] for i in sorted(order[held:])]
    return train, test


def _from_folder(name: str, folder: Path, test_limit: int | None = None) -> Dataset:
    train, test = _read_split(folder)
    if len(train) < 2 or not test:
        raise DataError(
            f"{folder} needs a folder of images for each of two or more classes, "
            "either directly in it or under both train/ and test/."
        )
    if untrained := sorted(set(test) - set(train)):
        raise DataError(f"In {folder}, {untrained[0]!r} has test images but no training images.")
    test = {label: images[:test_limit] for label, images in test.items()}
    return Dataset(name, *_flatten(train), *_flatten(test))


def _flatten(images: ImagesByClass) -> tuple[list[str], list[str]]:
    paths = [str(path) for label in images for path in images[label]]
    return paths, [label for label in images for _ in images[label]]
