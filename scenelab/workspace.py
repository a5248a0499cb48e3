"""The folder that a student works in: a course's release, or a self-study copy."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scenelab.submission import find_workspace
from scenelab.tasks import NOTEBOOKS, Task, tasks_in

ASSIGNMENT_FILE = "assignment.json"  # in a release: the course's data set and notebooks


@dataclass(frozen=True)
class Workspace:
    folder: Path
    notebooks: tuple[str, ...] = NOTEBOOKS
    data: str | None = None

    @classmethod
    def find(cls) -> Self:
        folder = find_workspace()
        if not (folder / ASSIGNMENT_FILE).is_file():
            return cls(folder)
        course = json.loads((folder / ASSIGNMENT_FILE).read_bytes())
        return cls(folder, tuple(course["notebooks"]), course["data"])

    @property
    def tasks(self) -> list[Task]:
        return tasks_in(self.notebooks)

    @property
    def notebook_folder(self) -> Path:
        return self.folder / "notebooks" if (self.folder / "notebooks").is_dir() else self.folder
