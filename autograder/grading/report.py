"""The result of grading one submission."""

import textwrap
from collections.abc import Iterable

from pydantic import BaseModel, Field, computed_field

from autograder.assignment.full import FullAssignment
from scenelab.assignment import Task
from scenelab.datasets import describe_name

NOT_GRADED = "not_graded"


class Standing(BaseModel):
    """What a leaderboard shows beside the accuracy."""

    nickname: str
    seconds: float  # on the hidden data, as on the machine that time limits are set for


class TaskResult(BaseModel):
    points: float | None  # None when not graded, which is never a zero. Extra points are in it.
    max_points: float
    status: str  # passed, partial, failed, not_started, error, and others: docs/grading.md
    messages: list[str]
    bonus: bool = False
    accuracy: float | None = None
    measure: str = "accuracy"  # what `accuracy` is a measure of
    dataset: str | None = None  # that the accuracy was measured on
    public_messages: list[str] = []  # those of the public checks, which may be shown at any time
    standing: Standing | None = Field(default=None, exclude_if=lambda value: value is None)
    passed_checks: list[str] = Field(default=[], exclude=True)  # for those who write checks

    def as_text(self, name: str) -> str:
        lines = [f"{name}: {_score(self.points, self.max_points)}, {self.status.replace('_', ' ')}"]
        if self.accuracy is not None:
            lines.append(
                f"{self.accuracy:.1%} {self.measure} on hidden data "
                f"from {describe_name(str(self.dataset))}"
            )
        return "\n".join([*lines, *self.remarks, *self.messages]) + "\n"

    @property
    def has_full_marks(self) -> bool:
        """Extra points do not make up for a failed check."""
        return self.status == "passed"

    @property
    def remarks(self) -> list[str]:
        """On points beyond the maximum, and on the leaderboard."""
        lines = []
        if (extra := (self.points or 0) - self.max_points) > 0:
            lines.append(f"Your {self.measure} earns a bonus of {points_text(extra)}.")
        if entry := self.standing:
            lines.append(f'On the leaderboard you are "{entry.nickname}", with {entry.seconds} s.')
        return lines


class Report(BaseModel):
    dataset: str
    tasks: dict[str, TaskResult]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total(self) -> float | None:
        points = [task.points for task in self.tasks.values() if task.points is not None]
        return round(sum(points), 2) if len(points) == len(self.tasks) else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def max_total(self) -> float:
        return round(sum(task.max_points for task in self.tasks.values()), 2)

    @property
    def has_full_marks(self) -> bool:
        return all(task.has_full_marks for task in self.tasks.values())

    def as_text(self) -> str:
        datasets = [self.dataset, *(task.dataset for task in self.tasks.values())]
        named = ", ".join(describe_name(name) for name in dict.fromkeys(datasets) if name)
        lines = [f"Graded on {named}", ""] if named else []
        lines.append(f"{'Task':<26}{'Points':>13}  {'On hidden data':>14}  Status")
        for name, task in self.tasks.items():
            accuracy = "" if task.accuracy is None else f"{task.accuracy:.1%} {task.measure:<8}"
            label = name + (" (bonus)" if task.bonus else "")
            score = _score(task.points, task.max_points)
            lines.append(f"{label:<26}{score:>13}  {accuracy:>14}  {task.status}")
        lines.append(f"{'Total':<26}{_score(self.total, self.max_total):>13}")
        told: dict[str, list[str]] = {}
        for name, task in self.tasks.items():
            if task.status != "not_started" and (said := task.remarks + task.messages):
                told.setdefault("\n".join(said), []).append(name)
        for text, names in told.items():
            lines += ["", f"{', '.join(names)}:", textwrap.indent(text, "  ")]
        return "\n".join(lines)


def points_text(points: float | None) -> str:
    return "-" if points is None else f"{round(points, 2):g}"


def _score(points: float | None, maximum: float) -> str:
    return f"{points_text(points)} / {maximum:g}"


def without_checks(task: Task, status: str, message: str) -> TaskResult:
    """The result of a task whose checks did not run."""
    if status == NOT_GRADED:
        message = f"Not graded, through no fault of the submission. {message}"
    return TaskResult(
        points=None if status == NOT_GRADED else 0.0,
        max_points=task.points,
        status=status,
        messages=[message],
        public_messages=[message],
        bonus=task.bonus,
    )


def uniform_report(
    assignment: FullAssignment, tasks: Iterable[Task], status: str, message: str
) -> Report:
    results = {task.id: without_checks(task, status, message) for task in tasks}
    return Report(dataset=assignment.images, tasks=results)
