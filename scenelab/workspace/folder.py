"""The folder that a student works in: a course's release, or a self-study copy."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scenelab.assignment import Assignment, assignment_from_json, shipped_assignment
from scenelab.errors import ScenelabError
from scenelab.workspace.work import ASSIGNMENT_FILE, PACKAGE

RELEASED_CHECKS = "scenelab/checks"  # where a release has its public checks
_INSTALLED_CHECKS = Path(__file__).resolve().parents[2] / RELEASED_CHECKS


def holds_code(folder: Path) -> bool:
    return (folder / PACKAGE).is_dir() or (folder / f"{PACKAGE}.py").is_file()


def require_code(folder: Path) -> Path:
    """The folder that holds student_code, given that folder or student_code itself."""
    if holds_code(folder):
        return folder
    if folder.resolve().stem == PACKAGE and holds_code(folder.resolve().parent):
        return folder.resolve().parent
    raise ScenelabError(f"{folder} holds neither {PACKAGE}/ nor {PACKAGE}.py.")


def find_workspace(start: Path | None = None) -> Path:
    """The nearest folder, from `start` upward, that holds student_code."""
    start = (start or Path.cwd()).resolve()
    for folder in (start, *start.parents):
        if holds_code(folder):
            return folder
    raise ScenelabError(
        f"There is no {PACKAGE}/ in {start} or above it. Change to the assignment's folder."
    )


@dataclass(frozen=True)
class Workspace:
    folder: Path
    assignment: Assignment
    checks: Path = _INSTALLED_CHECKS

    @property
    def is_self_study(self) -> bool:
        """Only then are there hints and solutions to be had."""
        return not (self.folder / ASSIGNMENT_FILE).is_file()

    @classmethod
    def find(cls) -> Self:
        return cls.at(find_workspace())

    @classmethod
    def at(cls, folder: Path) -> Self:
        """A release has its own tasks and checks, whichever copy of scenelab is installed."""
        file, checks = folder / ASSIGNMENT_FILE, folder / RELEASED_CHECKS
        if not file.is_file():
            return cls(folder, shipped_assignment())
        try:
            assignment = assignment_from_json(text := file.read_bytes())
        except (ValueError, KeyError, TypeError) as error:
            raise ScenelabError(f"{file} is damaged. Copy it again from the release.") from error
        is_old_release = "tasks" not in json.loads(text)  # whose checks need its own scenelab
        if is_old_release or not checks.is_dir():
            return cls(folder, assignment)
        return cls(folder, assignment, checks)
