"""The marking scheme, as the gradebook has it: what there is to mark, and for how much."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from autograder.course.layout import Course
from autograder.nbgrader.gradebook import assignment_id, forbid_execution, graded_cells
from scenelab.errors import ScenelabError

if TYPE_CHECKING:
    from autograder.marking.given import Given


@dataclass(frozen=True)
class Scheme:
    id: str
    due: datetime | None
    notebooks: list[str]
    points: dict[str, float]  # of each task and question
    notebook_of: dict[str, str]
    tasks: list[str]
    bonus: set[str]

    @property
    def questions(self) -> list[str]:
        """All that a person marks."""
        return [name for name in self.points if name not in self.tasks]

    def counted(self, *, code_only: bool) -> list[str]:
        return [name for name in self.points if name in self.tasks or not code_only]

    def required_points(self, *, code_only: bool = False) -> float:
        names = self.counted(code_only=code_only)
        return sum(self.points[name] for name in names if name not in self.bonus)


def current_scheme(course: Course) -> Scheme:
    with course.gradebook() as gradebook:
        return read_scheme(course, gradebook)


def read_scheme(course: Course, gradebook: Any) -> Scheme:
    """Provided that it agrees with the assignment and its settings."""
    assignment, advice = course.assignment, course.advice_to_generate
    if not (id_ := assignment_id(gradebook, course.name)):
        raise ScenelabError(f"The gradebook has no {course.name} yet. {advice}")
    forbid_execution(gradebook, course.name)
    points, notebook_of = {}, dict[str, str]()
    for cell in graded_cells(gradebook, course.name):
        if notebook_of.setdefault(cell.name, cell.notebook) != cell.notebook:
            raise ScenelabError(
                f"{notebook_of[cell.name]} and {cell.notebook} both have a graded cell "
                f"called {cell.name}. Rename one in {course.folder('source')}. {advice}"
            )
        points[cell.name] = cell.points
    for name in assignment.skip:  # which stays there for no points, if it had been graded
        if points.get(name) == 0:
            del points[name]
    # A question that the gradebook does not have yet is one that no student has been given.
    declared = {*assignment.declared_tasks, *assignment.declared_questions}
    for name in sorted(declared.intersection(points).union(assignment.tasks)):
        wanted = assignment.items[name].points if name in assignment.items else None
        if points.get(name) != wanted:
            raise ScenelabError(
                f"{name} is {_state(wanted)} now, but was {_state(points.get(name))} when "
                f"{course.name} was generated. {advice}"
            )
    record = gradebook.find_assignment(course.name)
    if late := assignment.settings.late:
        record.duedate = late.due_time
        gradebook.db.commit()
    return Scheme(
        id=id_,
        due=record.duedate,
        notebooks=sorted(notebook.name for notebook in record.notebooks),
        points={name: points[name] for name in (*assignment.items, *points) if name in points},
        notebook_of=notebook_of,
        tasks=list(assignment.tasks),
        bonus={name for name, item in assignment.items.items() if item.bonus},
    )


def read_given(course: Course, scheme: Scheme) -> Given:
    from autograder.marking.given import Given  # which is slow to import

    try:
        return Given(course.assignment, course.folder("release"), scheme.notebooks)
    except (OSError, ValueError) as error:
        advice = course.advice_to_generate
        raise ScenelabError(f"Cannot read the release: {error}. {advice}") from error


def _state(points: float | None) -> str:
    return "not assigned" if points is None else f"worth {points:g}"
