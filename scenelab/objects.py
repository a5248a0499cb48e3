"""Tell which image files are the views of one object.

An object is known by one path: its folder, or, where files lie flat, its first view.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from scenelab.errors import DataError
from scenelab.folders import files_under, subfolders
from scenelab.images import SUFFIXES, ImagePath

_WORD = r"(?<![a-z])(?:{})(?![a-z])"
_COMPANIONS = "masks?|maps?|depths?|normals?|albedo|alpha|seg|segmentations?|silhouettes?"
_COMPANION = re.compile(_WORD.format(_COMPANIONS), re.IGNORECASE)
_COMPANION_FOLDER = re.compile(rf"(?:(?:{_COMPANIONS})[_ -]?)+", re.IGNORECASE)
# How a file's name tells its view, from the plainest to the most doubtful.
_VIEW_MARKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        _WORD.format(r"(?:v|view|cam|camera|angle)[._ -]?\d+"),
        _WORD.format("front|back|rear|left|right|top|bottom|side") + "$",
        r"(?<=[._ (-])r?\d+\)?$",
    )
]


def _is_companion_folder(folder: Path) -> bool:
    return bool(_COMPANION_FOLDER.fullmatch(folder.name))


def _without_companions(files: list[Path]) -> list[Path]:
    """A view has the fewest such words in its name, since the object's own name may hold one."""
    counts = [len(_COMPANION.findall(file.stem)) for file in files]
    least = min(counts, default=0)
    return [file for file, count in zip(files, counts, strict=True) if count == least]


def _in_order(files: Iterable[Path]) -> list[Path]:
    """View 2 comes before view 10."""
    return sorted(files, key=lambda f: re.sub(r"\d+", lambda number: number[0].zfill(20), f.name))


def _views_in(folder: Path) -> list[Path]:
    files = (f for f in folder.iterdir() if f.suffix.lower() in SUFFIXES and f.name[0] != ".")
    return _in_order(_without_companions(list(files)))


def _object_name(file: Path) -> str:
    """The file's name without its view; empty if it tells no view."""
    for mark in _VIEW_MARKS:
        if found := list(mark.finditer(file.stem)):
            return file.stem[: found[-1].start()] + "*" + file.stem[found[-1].end() :]
    return ""


@lru_cache(maxsize=256)
def _flat_objects(folder: Path, changed_at: int) -> dict[str, list[Path]]:
    objects = defaultdict(list)
    for file in _views_in(folder):
        objects[_object_name(file)].append(file)
    return dict(objects)


def flat_objects(folder: Path) -> dict[str, list[Path]]:
    """The views that lie directly in a folder, by their object."""
    return _flat_objects(folder, folder.stat().st_mtime_ns)


def view_files(path: ImagePath) -> list[Path]:
    if (path := Path(path)).is_dir():
        return _views_in(path)
    name = _object_name(path)
    return flat_objects(path.parent).get(name, [path]) if name else [path]


def object_folders(folder: Path) -> list[Path]:
    """The folders under this one that hold views."""
    holders = sorted({file.parent for file in files_under(folder, SUFFIXES)} - {folder})
    inner = {holder: holder.relative_to(folder) for holder in holders}
    return [
        holder
        for holder, path in inner.items()
        if not any(map(_is_companion_folder, (path, *path.parents)))
    ]


def objects_in(folder: Path) -> list[Path]:
    """The objects of one class, or the reason why they cannot be told."""
    folders, flat = object_folders(folder), flat_objects(folder)
    if folders and flat:
        raise DataError(
            f"{folder} holds both images and folders of images, such as {folders[0].name}/. "
            "Give every object a folder, or none."
        )
    if "" in flat:
        raise DataError(
            f"The name of {flat[''][0]} does not tell which view of which object it is. Name "
            "views like chair7_v01.png, or give each object a folder."
        )
    _require_plain_nesting(folder, folders)
    return folders or [views[0] for views in flat.values()]


def _require_plain_nesting(top: Path, folders: list[Path]) -> None:
    known, names = set(folders), defaultdict(list)
    for folder in folders:
        if outer := known.intersection(folder.parents):
            raise DataError(
                f"{outer.pop()} holds views, and also {folder.name}/ with more images. If those "
                "are views, move them up; if not, call that folder masks or maps."
            )
        if folder.parent != top:
            names[folder.parent].append(folder.name)
    first, *others = list(names.values()) or [[]]
    if len(first) > 1 and others and all(other == first for other in others):
        raise DataError(
            f"Each folder in {top} holds {first[0]}/ and {first[1]}/, so those may be objects or "
            "kinds of picture. Keep one folder of views for each object."
        )


def without_parallel_masks(folder: Path) -> Path:
    """Of a set that comes as images/ beside masks/, the images."""
    inner = subfolders(folder)
    others = [path for path in inner if not _is_companion_folder(path)]
    return others[0] if len(others) == 1 < len(inner) else folder
