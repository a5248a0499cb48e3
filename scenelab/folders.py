"""Read a user's own folder of examples, laid out in any of the usual ways."""

from collections.abc import Callable, Collection, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from scenelab.errors import DataError

MAX_FILES = 500_000  # of one class
_HELD_OUT = ("test", "testing", "val", "valid", "validation")

ByClass = dict[str, list[Path]]
Finder = Callable[[Path], list[Path]]  # the examples under one class's folder


def _entries(folder: Path) -> list[Path]:
    paths = (p for p in folder.iterdir() if not p.name.startswith(".") and p.name != "__MACOSX")
    return sorted(paths, key=lambda path: path.name)


def _subfolders(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if path.is_dir()]


def walk(folder: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """The files with these suffixes in any letter case, by name, without hidden ones."""
    for path in _entries(folder):
        suffix = path.suffix.lower()
        if suffix in suffixes:
            yield path
        elif suffix in (".heic", ".heif"):
            raise DataError(f"Cannot read the image {path}: save HEIC photos as JPEG first.")
        elif path.is_dir() and not path.is_symlink():
            yield from walk(path, suffixes)


def files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    files = list(islice(walk(folder, suffixes), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise DataError(f"{folder} holds over {MAX_FILES:,} files, which is the limit.")
    return files


def read_split(folder: Path, find: Finder) -> tuple[ByClass, ByClass]:
    """Training and test examples by class. Without a split of its own, a third is held out."""
    train, test = _read_split(folder, find)
    if len(train) < 2 or not test:
        raise DataError(
            f"{folder} needs a folder of examples for each of two or more classes, "
            "either directly in it or under both train/ and test/."
        )
    if untrained := sorted(set(test) - set(train)):
        raise DataError(f"In {folder}, {untrained[0]!r} has test examples but none for training.")
    return train, test


def _train_and_test(folder: Path) -> tuple[Path, Path] | None:
    parts = {subfolder.name.lower(): subfolder for subfolder in _subfolders(folder)}
    train = parts.get("train") or parts.get("training")
    test = next((parts[name] for name in _HELD_OUT if name in parts), None)
    return (train, test) if train and test else None


def _by_class(folder: Path, find: Finder) -> ByClass:
    return {sub.name: examples for sub in _subfolders(folder) if (examples := find(sub))}


def _read_split(folder: Path, find: Finder) -> tuple[ByClass, ByClass]:
    subfolders = _subfolders(folder)
    if len(subfolders) == 1 and _subfolders(subfolders[0]):  # a wrapper, or train/ alone
        return _read_split(subfolders[0], find)
    if split := _train_and_test(folder):
        train, test = (_by_class(part, find) for part in split)
        spelling = {name.casefold(): name for name in train}
        return train, {spelling.get(name.casefold(), name): test[name] for name in test}
    train, test = {}, {}
    for subfolder in subfolders:
        name = subfolder.name
        if split := _train_and_test(subfolder):
            train[name], test[name] = map(find, split)
        elif len(examples := find(subfolder)) == 1:
            raise DataError(f"{subfolder} needs two examples at least, to train and to test.")
        else:
            order = np.random.default_rng(0).permutation(len(examples))
            held = max(1, len(examples) // 3)
            test[name] = [examples[i] for i in sorted(order[:held])]
            train[name] = [examples[i] for i in sorted(order[held:])]
    return {k: v for k, v in train.items() if v}, {k: v for k, v in test.items() if v}
