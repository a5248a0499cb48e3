"""`scenelab course explain`: run one student's task again, and show all that happens."""

import tempfile
import textwrap
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from autograder.authoring.catalogue import solution_files
from autograder.course.layout import Course
from autograder.course.records import Result
from autograder.files import private_cache
from autograder.grading.grader import Grader
from autograder.grading.report import NOT_GRADED, TaskResult, points_text
from autograder.sandbox.witness import Call, WitnessedStudent
from scenelab.assignment import Task
from scenelab.checking.runner import Outcome
from scenelab.errors import ScenelabError
from scenelab.workspace.files import write_files

_MOST_CALLS = 6  # of one check. It stops at a failure, so the last ones are shown.


def explain(course: Course, student: str, task: Task) -> Iterator[str]:
    """Yields lines. It changes no mark."""
    submission = course.submission(student)
    if submission.problem:
        raise ScenelabError(submission.problem)
    grader, calls = Grader(course.assignment, course.seed, course.root), list[list[Call]]()
    grader.require_data_and_marks([task])
    with tempfile.TemporaryDirectory(dir=private_cache()) as name:
        write_files(own := Path(name, "student"), submission.code)
        write_files(model := Path(name, "model"), solution_files(course.assignment))
        own.mkdir(exist_ok=True)
        proxy = partial(WitnessedStudent, model=model, calls=calls)
        results, outcomes = grader.run_checks(own, [task], proxy=proxy)
    if broken := next((o for o in outcomes if o.status == NOT_GRADED), None):
        raise ScenelabError(broken.message)
    yield f"{task.id} of {student}. This shows hidden checks and data: keep it among the staff."
    yield "Expected is what the model solution returns. A check may accept other answers too."
    for outcome, own_calls in zip(outcomes, calls, strict=True):
        yield from _check(course, task, outcome, own_calls)
    yield ""
    yield from results[task.id].as_text(task.id).splitlines()
    yield _against_the_record(course, student, task, results[task.id])


def _check(course: Course, task: Task, outcome: Outcome, calls: list[Call]) -> Iterator[str]:
    state = outcome.status.replace("_", " ").upper()
    kind = f"{'public' if outcome.is_public else 'hidden'}, {outcome.role}"
    measured = []
    if outcome.accuracy is not None and (mark := course.assignment.pass_mark(task)):
        state, kind = "MEASURED", "hidden"
        scale = f"no points at {mark.zero:.1%}, all from {mark.full:.1%}"
        measured = [f"{outcome.accuracy:.1%} {task.measure}; {scale}"]
    yield ""
    yield f"{state}: {outcome.title} ({kind})"
    yield from (f"  {line}" for line in [*measured, *outcome.message.splitlines()])
    for number, call in list(enumerate(calls, 1))[-_MOST_CALLS:]:
        yield f"  Call {number} of {len(calls)}: {call.what}"
        fields = [
            *(("Input", text) for text in call.inputs),
            ("Expected", call.expected),
            ("Actual", call.actual),
            ("Traceback", call.traceback),
            ("Printed", call.printed),
        ]
        for label, text in (field for field in fields if field[1].strip()):
            first, _, rest = text.rstrip().partition("\n")
            yield f"    {label:<10}{first}"
            yield from textwrap.indent(rest, " " * 14).splitlines()


def _against_the_record(course: Course, student: str, task: Task, now: TaskResult) -> str:
    stored = Result.read_if_whole(course.result_file(student))
    if not stored or task.id not in stored.report.tasks:
        return "This task has not been graded yet."
    if (points := stored.report.tasks[task.id].points) == now.points:
        return "The grader recorded the same points."
    again = course.command(f"grade {student} --force")
    return f"The grader recorded {points_text(points)}. To record this run's points, run {again}."
