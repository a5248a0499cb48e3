"""The result of grading one submission, and how checks become points."""

import textwrap
from collections.abc import Sequence

from pydantic import BaseModel, computed_field

from autograder.settings import PassMark
from scenelab.checks.runner import Outcome
from scenelab.checks.summary import failure_messages
from scenelab.tasks import Task

NOT_GRADED = "not_graded"


class TaskResult(BaseModel):
    points: float | None  # None when not graded, which is never a zero
    max_points: float
    status: str  # passed, partial, failed, not_started, error, timed_out, flagged or not_graded
    messages: list[str]
    bonus: bool = False
    accuracy: float | None = None
    failed_checks: list[str] = []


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

    def as_text(self) -> str:
        lines = [f"Graded on {self.dataset}", "", f"{'Task':<26}{'Points':>13}  {'Accuracy':>8}  Status"]
        for name, task in self.tasks.items():
            accuracy = "" if task.accuracy is None else f"{task.accuracy:.1%}"
            label = name + (" (bonus)" if task.bonus else "")
            score = _score(task.points, task.max_points)
            lines.append(f"{label:<26}{score:>13}  {accuracy:>8}  {task.status}")
        lines.append(f"{'Total':<26}{_score(self.total, self.max_total):>13}")
        told: dict[str, list[str]] = {}
        for name, task in self.tasks.items():
            if task.status != "not_started" and task.messages:
                told.setdefault("\n".join(task.messages), []).append(name)
        for text, names in told.items():
            lines += ["", f"{', '.join(names)}:", textwrap.indent(text, "  ")]
        return "\n".join(lines)


def _score(points: float | None, maximum: float) -> str:
    return f"{'-' if points is None else format(points, 'g')} / {maximum:g}"


def not_graded(task: Task, max_points: float, reason: str) -> TaskResult:
    messages = [f"Not graded, through no fault of the submission. {reason}"]
    return TaskResult(
        points=None, max_points=max_points, status=NOT_GRADED, messages=messages, bonus=task.bonus
    )


def score_task(
    task: Task, max_points: float, outcomes: Sequence[Outcome], mark: PassMark | None
) -> TaskResult:
    for outcome in outcomes:
        if outcome.status == NOT_GRADED:
            return not_graded(task, max_points, outcome.message)
    behaviour = [outcome.status == "passed" for outcome in outcomes if not outcome.measures_accuracy]
    share = (1 - task.accuracy_share) * (sum(behaviour) / len(behaviour))
    statuses = {outcome.status for outcome in outcomes}
    messages = failure_messages(outcomes)
    failed = [outcome.title for outcome in outcomes if outcome.status == "failed"]

    accuracy = next((o.accuracy for o in outcomes if o.accuracy is not None), None)
    if accuracy is not None and mark is not None:
        if accuracy > mark.implausible:
            statuses.add("flagged")
            messages.append(
                f"x accuracy\n  {accuracy:.1%} is far above what this method can reach. "
                "The accuracy points wait for your instructor to look."
            )
        else:
            share += task.accuracy_share * mark.credit(accuracy)
            if accuracy < mark.full:
                failed.append("accuracy")
                messages.append(
                    f"x accuracy\n  You reach {accuracy:.1%} on hidden data. Accuracy points rise "
                    f"from none at {mark.zero:.1%} to all at {mark.full:.1%}."
                )

    points = min(max_points, round(share * max_points, 2)) if messages else max_points
    status = "passed" if not messages else "partial" if share else "failed"
    status = next((s for s in ("flagged", "timed_out", "error") if s in statuses), status)
    return TaskResult(
        points=points,
        max_points=max_points,
        status="not_started" if statuses == {"not_started"} else status,
        messages=messages,
        bonus=task.bonus,
        accuracy=accuracy,
        failed_checks=failed,
    )
