"""Where the project's own files are, in a checkout or in an installed wheel."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

import data_scripts
import scenelab

AUTOGRADER = Path(__file__).resolve().parent
REFERENCE = AUTOGRADER / "reference"
HIDDEN_CHECKS = AUTOGRADER / "hidden"
STUDENT_SIDE = [Path(package.__path__[0]).resolve() for package in (scenelab, data_scripts)]
# Holds notebooks/, run.py and the like. A wheel carries them as autograder/project/.
PROJECT = AUTOGRADER / "project" if (AUTOGRADER / "project").is_dir() else AUTOGRADER.parent


def private_cache(part: str = "") -> Path:
    """A folder for hidden data and work in progress. Others cannot list it, or enter a part."""
    folder = user_cache_path("scenelab") / "grading"
    folder.mkdir(parents=True, exist_ok=True, mode=0o711)
    (folder / part).mkdir(exist_ok=True, mode=0o700)
    return folder / part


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
def code_version() -> str:
    """Changes with any code that a grade depends on."""
    folders = [
        *STUDENT_SIDE,
        REFERENCE,
        HIDDEN_CHECKS,
        AUTOGRADER / "sandbox",
        AUTOGRADER / "worker",
    ]
    nested = [content_digest(folder.rglob("*.py"), folder) for folder in folders]
    return digest(content_digest(AUTOGRADER.glob("*.py"), AUTOGRADER), *nested)
