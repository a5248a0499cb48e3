"""What a student and their marker are told of a task, once people have had their say."""

from dataclasses import dataclass

from autograder.assignment.full import FullAssignment
from autograder.assignment.guides import how_measured
from autograder.assignment.settings import BONUS_SPAN, PassMark
from autograder.course.scorecard import Judgement, Scorecard
from autograder.grading.report import TaskResult, points_text
from scenelab.assignment import Task
from scenelab.datasets import describe_name

ABOUT_HIDDEN_DATA = (
    "Accuracy on hidden data differs from your notebook's, and from the range that it says to "
    "expect. The grader draws other examples, and fewer. It also puts the model solution in place "
    "of your other tasks, so that one mistake costs you once."
)
_STATES = {
    "partial": "Partly right",
    "failed": "Wrong",
    "error": "It stopped with an error",
    "timed_out": "It ran out of time",
    "forbidden": "It uses a forbidden call",
}


@dataclass
class TaskVerdict:
    task: Task
    points: float | None
    state: str
    accuracy: str
    messages: list[str]
    override: str

    @property
    def lost(self) -> float:
        return 0 if self.points is None else max(0, round(self.task.points - self.points, 2))

    def as_text(self) -> str:
        score = f"{self.task.id}: {points_text(self.points)} / {self.task.points:g}. {self.state}."
        about = ABOUT_HIDDEN_DATA if self.accuracy else ""
        return "\n".join(filter(None, [score, self.override, self.accuracy, about, *self.messages]))


def task_verdicts(assignment: FullAssignment, card: Scorecard) -> list[TaskVerdict]:
    results = card.report.tasks if card.report else {}
    return [
        _verdict(assignment, task, results[name], card.marks.get(name), card.judgements[name])
        for name, task in assignment.tasks.items()
        if name in results
    ]


def _verdict(
    assignment: FullAssignment,
    task: Task,
    result: TaskResult,
    points: float | None,
    said: Judgement,
) -> TaskVerdict:
    state = _STATES.get(result.status, result.status.replace("_", " ").capitalize())
    messages = result.messages if result.status != "not_started" else []
    if result.status == "flagged" and points is not None:
        state = "Reviewed by your instructor"
        messages = [text for text in messages if "wait for your instructor" not in text]
    override = ""
    if points is not None and (said.has_points or points != result.points):
        override = f"Your instructor gave {points_text(points)} points"
        override += f", in place of the grader's {points_text(result.points)}" * (
            points != result.points
        )
        override += f": {said.comment}" if said.comment else "."
    return TaskVerdict(task, points, state, _accuracy(assignment, task, result), messages, override)


def _bonus_rule(task: Task, mark: PassMark | None) -> str:
    if not (task.extra_points and mark and mark.bonus_from is not None):
        return ""
    start, end = mark.bonus_from, mark.bonus_from + BONUS_SPAN
    return f"A bonus rises from none at {start:.1%} to {task.extra_points:g} at {end:.1%}."


def _accuracy(assignment: FullAssignment, task: Task, result: TaskResult) -> str:
    if result.accuracy is None:
        return ""
    data, mark = describe_name(str(result.dataset)), assignment.pass_mark(task)
    parts = [
        f"{result.accuracy:.1%} {task.measure} on hidden data from {data}.",
        f"Full marks need {mark.full:.1%}." if mark else "",
        _bonus_rule(task, mark),
        how_measured(assignment, task.id),
        *result.remarks,
    ]
    return " ".join(filter(None, parts))
