"""The assignment as nbgrader's gradebook has it: what there is to mark, and for how much."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nbgrader.api import Assignment

from autograder.course.layout import ASSIGNMENT, GENERATE, Course
from scenelab.errors import ScenelabError
from scenelab.tasks import QUESTIONS, TASKS

# Stock nbgrader runs a submitted notebook with the kernel that the gradebook names. It reaches
# this assignment only where the course's nbgrader_config.py was not loaded, and then stops here.
_NO_KERNEL = {
    "name": "none: grade this with `scenelab course grade` in the course's folder",
    "display_name": "none",
    "language": "python",
}


@dataclass(frozen=True)
class Scheme:
    id: str
    due: datetime | None
    notebooks: list[str]
    points: dict[str, float]  # with the graded cells that the instructor added
    notebook_of: dict[str, str]

    @property
    def questions(self) -> list[str]:
        """All that a person marks."""
        return [name for name in self.points if name not in TASKS]

    def required_points(self, *, code_only: bool = False) -> float:
        names = (name for name in self.points if name in TASKS or not code_only)
        return sum(self.points[name] for name in names if not self.is_bonus(name))

    @staticmethod
    def is_bonus(name: str) -> bool:
        item = TASKS.get(name) or QUESTIONS.get(name)
        return item is not None and item.bonus


def assignment_id(gradebook: Any) -> str:
    """Empty before it is generated. A gradebook that is made anew gives it another."""
    return gradebook.db.query(Assignment.id).filter_by(name=ASSIGNMENT).scalar() or ""


def read_scheme(course: Course, gradebook: Any) -> Scheme:
    """Provided that it agrees with the course's settings."""
    if not assignment_id(gradebook):
        raise ScenelabError(f"The gradebook has no {ASSIGNMENT} yet. {GENERATE}")
    assignment, settings = gradebook.find_assignment(ASSIGNMENT), course.settings
    points: dict[str, Any] = dict.fromkeys(settings.graded)
    notebook_of: dict[str, str] = {}
    for notebook in assignment.notebooks:
        notebook.kernelspec = json.dumps(_NO_KERNEL)
        for cell in (*notebook.grade_cells, *notebook.task_cells):
            if notebook_of.setdefault(cell.name, notebook.name) != notebook.name:
                raise ScenelabError(
                    f"{notebook_of[cell.name]} and {notebook.name} both have a graded cell "
                    f"called {cell.name}. Rename one in {course.folder('source')}. {GENERATE}"
                )
            points[cell.name] = cell.max_score
    gradebook.db.commit()
    for name in (name for name in points if name in TASKS or name in QUESTIONS):
        wanted = settings.points_for(name) if name in settings.graded else None
        if points[name] is None and settings.graded[name].notebook in notebook_of.values():
            raise ScenelabError(
                f"{settings.graded[name].notebook} has lost its cell {name}. Put it back in "
                f"{course.folder('source')}; to drop its marks, give it 0 points. {GENERATE}"
            )
        if points[name] != wanted:
            raise ScenelabError(
                f"{name} has {points[name]} points in the gradebook and {wanted} in "
                f"scenelab.toml. {GENERATE}"
            )
    notebooks = sorted(notebook.name for notebook in assignment.notebooks)
    return Scheme(assignment.id, assignment.duedate, notebooks, points, notebook_of)
