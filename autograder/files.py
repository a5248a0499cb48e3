"""Where scenelab's own files are, and ways to write a file and to tell when one has changed."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

import data_scripts
import scenelab

AUTOGRADER = Path(__file__).resolve().parent
STUDENT_SIDE = [Path(package.__path__[0]).resolve() for package in (scenelab, data_scripts)]
# Holds notebooks/, run.py and the like. A wheel carries them as autograder/project/.
PROJECT = AUTOGRADER / "project" if (AUTOGRADER / "project").is_dir() else AUTOGRADER.parent


def private_cache(part: str = "") -> Path:
    """A folder for hidden data and work in progress. Others cannot list it, or enter a part."""
    folder = user_cache_path("scenelab") / "grading"
    folder.mkdir(parents=True, exist_ok=True, mode=0o711)
    (folder / part).mkdir(exist_ok=True, mode=0o700)
    return folder / part


def write_whole(file: Path, text: str) -> None:
    """Replace a file so that an interruption leaves the old text or the new."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.new")
    partial.write_text(text, encoding="utf-8", errors="replace", newline="")
    partial.replace(file)


def read_note(file: Path) -> dict[str, Any]:
    """A JSON table that scenelab wrote for itself. One that is missing or damaged is empty."""
    try:
        return dict(json.loads(file.read_bytes()))
    except FileNotFoundError, ValueError, TypeError:
        return {}


def write_note(file: Path, table: Mapping[str, Any]) -> None:
    write_whole(file, json.dumps(table, indent=1))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def content_digest(paths: Iterable[Path], root: Path) -> str:
    """Changes when one of the files is renamed or edited."""
    return digest(
        *(
            (path.relative_to(root).as_posix(), hashlib.sha256(path.read_bytes()).digest())
            for path in sorted(paths)
        )
    )


@cache
def engine_version() -> str:
    """Changes with any of scenelab's own code that runs when a submission is graded."""
    parts = ("assignment", "grading", "sandbox", "worker")
    folders = [*STUDENT_SIDE, *(AUTOGRADER / part for part in parts)]
    return digest(*(content_digest(folder.rglob("*.py"), folder) for folder in folders))
