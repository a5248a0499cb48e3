"""How a task's checks become points. The roles are explained in `scenelab.checking.roles`."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.assignment.full import FullAssignment
from autograder.assignment.settings import PassMark
from autograder.grading.report import NOT_GRADED, TaskResult, without_checks
from scenelab.assignment import Task
from scenelab.checking.diagnosis import diagnoses
from scenelab.checking.roles import METHOD
from scenelab.checking.runner import Outcome
from scenelab.checking.summary import failure_messages

WRONG_METHOD_KEEPS = 0.5  # of the task, at most
SLIP_COSTS, SLIPS_COST_AT_MOST = 0.1, 0.2  # a slip is one cause of failed edge or form checks

_GRAVEST_FIRST = ("forbidden", "flagged", "timed_out", "error")


def score_task(assignment: FullAssignment, task: Task, outcomes: Sequence[Outcome]) -> TaskResult:
    if not outcomes:
        return without_checks(task, NOT_GRADED, f"The task {task.id} has no checks.")
    for outcome in outcomes:
        if outcome.status == NOT_GRADED:
            return without_checks(task, NOT_GRADED, outcome.message)
    max_points, mark = task.points, assignment.pass_mark(task)
    accuracy = next((o.accuracy for o in outcomes if o.accuracy is not None), None)
    outcomes = [_judged(outcome, task, mark) for outcome in outcomes]
    statuses, messages = {outcome.status for outcome in outcomes}, failure_messages(outcomes)
    share = 0 if "forbidden" in statuses else _share(task, outcomes, mark)
    status = "passed" if not messages else "partial" if share else "failed"
    status = next((grave for grave in _GRAVEST_FIRST if grave in statuses), status)
    points = min(max_points, round(share * max_points, 2)) if messages else max_points
    if mark and accuracy and (extra := share * task.extra_points * mark.extra_credit(accuracy)):
        points = round(points + extra, 2)
    return TaskResult(
        points=points,
        max_points=max_points,
        status="not_started" if statuses == {"not_started"} else status,
        messages=messages,
        bonus=task.bonus,
        accuracy=accuracy,
        measure=task.measure,
        public_messages=failure_messages(outcome for outcome in outcomes if outcome.is_public),
        passed_checks=[f"{o.title} [{o.role}]" for o in outcomes if o.status == "passed"],
        dataset=None if accuracy is None else assignment.data_for(task),
    )


def _judged(outcome: Outcome, task: Task, mark: PassMark | None) -> Outcome:
    """A measurement fails when it is below the pass mark, or too good to be true."""
    value = outcome.accuracy
    if value is None or mark is None or mark.full <= value <= mark.implausible:
        return outcome
    reached = f"You reach {value:.1%} {task.measure} on hidden data"
    if value > mark.implausible:
        message = f"{reached}, far above what this method can. Its points wait for your instructor."
        return replace(outcome, status="flagged", message=message, function="", defined_at="")
    message = f"{reached}. Its points rise from none at {mark.zero:.1%} to all at {mark.full:.1%}."
    return replace(outcome, status="failed", message=message)


def _share(task: Task, outcomes: Sequence[Outcome], mark: PassMark | None) -> float:
    behaviour = [outcome for outcome in outcomes if not outcome.measures_accuracy]
    method = [outcome.status == "passed" for outcome in behaviour if outcome.role == METHOD]
    slips = {o.cause for o in behaviour if o.role != METHOD and o.status != "passed"}
    credit, fails_on_data = 0.0, False
    for measured in (outcome for outcome in outcomes if outcome.measures_accuracy):
        if measured.accuracy is None and measured.cause in slips:
            credit = 1  # the hidden data holds an edge case, which is paid for once
        elif measured.accuracy is None:
            fails_on_data = measured.status == "failed"  # and not just slow, or short of memory
        elif mark is not None and measured.status != "flagged":
            credit = mark.credit(measured.accuracy)
            fails_on_data = credit == 0
    earned = 1 - task.accuracy_share * (1 - credit)
    if fails_on_data or not all(method):
        return WRONG_METHOD_KEEPS * earned * sum(method) / max(1, len(method))
    return earned * (1 - min(SLIPS_COST_AT_MOST, SLIP_COSTS * len(diagnoses(behaviour))))
