"""Sort the files of a Canvas or Moodle download, or of a folder of zips, by student."""

import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scenelab.errors import ScenelabError
from scenelab.submission import PACKAGE

_CANVAS = re.compile(
    r"(?P<name>[^_]*)_(?P<late>late_)?(?P<id>\d+)_(?:(?P<order>\d+)_|(?=(text|link)\.html$))(?P<file>.+)",
    re.IGNORECASE,
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)_(?:(?P<order>\d+)_)?(?P<file>.+)"
)
_MOODLE = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")


class File(NamedTuple):
    path: str  # with forward slashes, and not to be trusted
    size: int
    read: Callable[[], bytes]
    order: int = 0  # higher for a later upload, where the LMS tells


@dataclass
class Upload:
    name: str
    late: bool = False
    files: list[File] = field(default_factory=list)


def is_clutter(path: str) -> bool:
    """What operating systems and tools leave in folders."""
    names = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages")
    parts = [part for part in path.split("/") if part not in (".", "..")]
    return any(
        part in names or part.startswith(".") or part.endswith(".egg-info") for part in parts
    )


def files_in(archive: zipfile.ZipFile) -> Iterator[File]:
    for entry in archive.infolist():
        path = unicodedata.normalize("NFC", entry.filename.replace("\\", "/"))
        if not path.endswith("/"):
            yield File(path, entry.file_size, partial(archive.read, entry))


@contextmanager
def opened(source: Path) -> Iterator[list[File]]:
    if source.is_dir():
        paths = [p for p in sorted(source.rglob("*")) if p.is_file() and not p.is_symlink()]
        names = [unicodedata.normalize("NFC", p.relative_to(source).as_posix()) for p in paths]
        yield [File(n, p.stat().st_size, p.read_bytes) for n, p in zip(names, paths, strict=True)]
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            yield list(files_in(archive))
    elif not source.exists():
        raise ScenelabError(f"{source.resolve()} does not exist.")
    else:
        raise ScenelabError(f"{source} is neither a folder nor a whole zip file.")


def by_student(files: list[File]) -> tuple[dict[str, Upload], list[str]]:
    """Each student's upload by their id, and the paths of the files that are nobody's."""
    files = [file for file in files if not is_clutter(file.path)]
    return _from_lms(files) or _from_names(files)


def _from_lms(files: list[File]) -> tuple[dict[str, Upload], list[str]] | None:
    uploads: dict[str, Upload] = {}
    strays = []
    patterns = (("moodle", _MOODLE), ("canvas-anon", _CANVAS_ANONYMOUS), ("canvas", _CANVAS))
    for file in files:
        parts = file.path.split("/")
        found = (
            (lms, depth, match)
            for depth, part in enumerate(parts[:3])
            for lms, pattern in patterns
            if (match := pattern.fullmatch(part)) and (lms == "moodle" or depth == len(parts) - 1)
        )
        lms, depth, match = next(found, ("", 0, None))
        if match is None:
            strays.append(file.path)
            continue
        facts = match.groupdict()
        upload = uploads.setdefault(f"{lms}-{facts['id'][:40]}", Upload(facts["name"]))
        if upload.name != facts["name"]:
            return None  # such as ann_2027_1_hw.zip and bob_2027_1_hw.zip: those are not LMS ids
        upload.late |= bool(facts.get("late"))
        path = "/".join(filter(None, [facts["file"], *parts[depth + 1 :]]))
        upload.files.append(file._replace(path=path, order=int(facts.get("order") or 0)))
    has_stray_zips = sum(path.lower().endswith(".zip") for path in strays) > len(uploads)
    return (uploads, strays) if uploads and not has_stray_zips else None


def _from_names(files: list[File]) -> tuple[dict[str, Upload], list[str]]:
    """Each zip or folder is one student's, and is named after them."""
    paths = [file.path.split("/") for file in files]
    while len({parts[0] for parts in paths}) == 1 and not _is_submission([p[1:] for p in paths]):
        if any(len(parts) == 1 for parts in paths):
            break
        paths = [parts[1:] for parts in paths]  # a wrapper folder
    if _is_submission(paths):
        raise ScenelabError("This is one submission. Name the folder or zip that holds them all.")
    groups, strays = defaultdict(list), []
    for file, (first, *rest) in zip(files, paths, strict=True):
        if rest or first.lower().endswith(".zip"):
            groups[first].append(file._replace(path="/".join(rest) or first))
        else:
            strays.append(file.path)
    uploads: dict[str, Upload] = {}
    for first in sorted(groups):
        name = re.sub(r"(?i)\.zip$", "", first)
        kept = (
            c if unicodedata.category(c)[0] in "LMN" or c in "._" else "-" for c in name.lower()
        )
        student = base = re.sub("-+", "-", "".join(kept))[:50].strip("-.") or "student"
        count = 1
        while student in uploads:
            count += 1
            student = f"{base}~{count}"
        uploads[student] = Upload(name, files=groups[first])
    return uploads, strays


def _is_submission(paths: list[list[str]]) -> bool:
    return any(parts[:1] in ([PACKAGE], [f"{PACKAGE}.py"]) for parts in paths)
