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


def subfolders(folder: Path) -> list[Path]:
    """Without links that lead back, or to a folder that is listed anyway."""
    found = [path for path in _entries(folder) if path.is_dir()]
    known = {path.resolve() for path in found if not path.is_symlink()}
    return [path for path in found if not path.is_symlink() or _is_new(path, folder, known)]


def _is_new(link: Path, start: Path, known: set[Path]) -> bool:
    """Whether a linked folder holds something else than `start` and the `known` ones do."""
    target = link.resolve()
    if start.resolve().is_relative_to(target) or any(map(target.is_relative_to, known)):
        return False
    known.add(target)
    return True


def walk(folder: Path, suffixes: Collection[str] | None = None) -> Iterator[Path]:
    """The files with these suffixes in any letter case, by name, without hidden ones.

    A linked folder is followed, unless its files would then come twice.
    """
    known = {folder.resolve()}

    def files_in(inner: Path) -> Iterator[Path]:
        for path in _entries(inner):
            if suffixes is not None and path.suffix.lower() in suffixes:
                yield path
            elif not path.is_dir():
                yield from [path] if suffixes is None else []
            elif not path.is_symlink() or _is_new(path, folder, known):
                yield from files_in(path)

    return files_in(folder)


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
    parts = {subfolder.name.lower(): subfolder for subfolder in subfolders(folder)}
    train = parts.get("train") or parts.get("training")
    test = next((parts[name] for name in _HELD_OUT if name in parts), None)
    return (train, test) if train and test else None


def _by_class(folder: Path, find: Finder) -> ByClass:
    return {sub.name: examples for sub in subfolders(folder) if (examples := find(sub))}


def _read_split(folder: Path, find: Finder) -> tuple[ByClass, ByClass]:
    inner = subfolders(folder)
    if len(inner) == 1 and subfolders(inner[0]):  # a wrapper, or train/ alone
        return _read_split(inner[0], find)
    if split := _train_and_test(folder):
        train, test = (_by_class(part, find) for part in split)
        spelling = {name.casefold(): name for name in train}
        return train, {spelling.get(name.casefold(), name): test[name] for name in test}
    train, test = {}, {}
    for subfolder in inner:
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
