"""Files as a folder or an archive lists them, without what tools leave lying around."""

import os
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages", "node_modules"}
ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}  # a folder with one of these is an environment


class File(NamedTuple):
    path: str  # with forward slashes, and not to be trusted; a folder's ends with one
    size: int
    read: Callable[[], bytes]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @property
    def depth(self) -> int:
        return self.path.count("/")

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")

    def at(self, path: str) -> File:
        return self._replace(path=path)


def file_of(path: str, content: bytes = b"") -> File:
    return File(path, len(content), lambda: content)


def is_clutter(path: str) -> bool:
    """Hidden files, caches and installed libraries."""
    parts = [part for part in path.split("/") if part not in (".", "..")]
    return any(p in _CLUTTER or p.startswith(".") or p.endswith(".egg-info") for p in parts)


def list_folder(folder: Path, *, ending: str = "", skip: Collection[str] = ()) -> Iterator[File]:
    """The files and folders whose paths have this ending. Never a link, a device or clutter."""
    pending = [] if folder.is_symlink() else [""]
    while pending:
        parent = pending.pop()
        entries = sorted(os.scandir(folder / parent), key=lambda entry: entry.name)
        if parent and any(entry.name in ENVIRONMENT_MARKS for entry in entries):
            continue
        for entry in entries:
            path = parent + entry.name
            if entry.is_dir(follow_symlinks=False):
                if path not in skip and not is_clutter(entry.name):
                    pending.append(path + "/")
                    if not ending:
                        yield file_of(unicodedata.normalize("NFC", path) + "/")
            elif path.endswith(ending) and entry.is_file(follow_symlinks=False):  # noqa: SIM102
                if not is_clutter(entry.name):
                    name = unicodedata.normalize("NFC", path)
                    yield File(name, entry.stat().st_size, Path(entry.path).read_bytes)


def contents(files: Mapping[str, File]) -> dict[str, bytes]:
    return {path: files[path].read() for path in sorted(files)}


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for path, content in files.items():
        if path.endswith("/"):
            (folder / path).mkdir(parents=True, exist_ok=True)
        else:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
