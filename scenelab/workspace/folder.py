"""The folder that a student works in: a course's release, or a self-study copy."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scenelab.checking.conditions import CHECK_SECONDS, MEMORY_MB
from scenelab.errors import ScenelabError
from scenelab.tasks import NOTEBOOKS, Task, tasks_in
from scenelab.workspace.work import PACKAGE

ASSIGNMENT_FILE = "assignment.json"  # in a release: the course's data set, notebooks and limits


def holds_code(folder: Path) -> bool:
    return (folder / PACKAGE).is_dir() or (folder / f"{PACKAGE}.py").is_file()


def require_code(folder: Path) -> Path:
    """The folder that holds student_code, given that folder or student_code itself."""
    for candidate in (folder, *[folder.resolve().parent] * (folder.resolve().stem == PACKAGE)):
        if holds_code(candidate):
            return candidate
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
    notebooks: tuple[str, ...] = NOTEBOOKS
    data: str | None = None
    check_seconds: float = CHECK_SECONDS
    memory_mb: int = MEMORY_MB

    @classmethod
    def find(cls) -> Self:
        folder = find_workspace()
        if not (folder / ASSIGNMENT_FILE).is_file():
            return cls(folder)
        course = json.loads((folder / ASSIGNMENT_FILE).read_bytes())
        return cls(folder, tuple(course["notebooks"]), course["data"], **course.get("limits", {}))

    @property
    def tasks(self) -> list[Task]:
        return tasks_in(self.notebooks)
