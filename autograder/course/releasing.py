"""Generating and releasing an assignment: nothing goes out unverified or out of date."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from autograder.assignment.lessons import points_of, tags
from autograder.authoring.verify import Verifier
from autograder.course.holds import hold_for_new_points
from autograder.course.layout import Course, assignment_names
from autograder.course.lesson_copies import GUARD_TAG, take_over_edits
from autograder.course.opening import up_to_date
from autograder.course.scheme import current_scheme
from autograder.course.source import added_files, update_source
from autograder.files import read_note, write_note
from autograder.marking.given import remember_release
from autograder.nbgrader.commands import Command
from autograder.nbgrader.gradebook import fixed_cells
from autograder.release.build import release_version
from autograder.release.lessons import released_cells
from autograder.release.supplied import supplied_functions
from scenelab.errors import ScenelabError
from scenelab.workspace.answers import grade_id

NEVER_COPIED = (".venv", "*.egg-info", "submission.zip")
_GENERATED = ".generated.json"  # beside the content: the version that release/ was made from


def verify(course: Course, *, again: bool) -> Iterator[str]:
    """`scenelab course verify`. Yields what has been shown."""
    take_over_edits(course)
    yield from update_source(course)
    yield from supply_notices(course)
    verifier = Verifier(course.assignment, course.seed, course.root)
    yield from verifier.fully(course.folder("source"), added_files(course), again=again)
    yield f"{course.name} is verified."


def generate(course: Course, command: Command) -> None:
    with course.lock():
        for remark in [*_prepare_source(course), *supply_notices(course)]:
            command.log.warning("%s", remark)
        assignment, release = course.assignment, course.folder("release")
        if release.is_dir() and not command.is_forced:
            if _is_out_of_date(course):
                command.log.warning("The release lacks your changes. %s", course.advice_to_generate)
            return command.run()  # which says that it does nothing
        fixed = _cells_to_keep(course)

        def for_the_gradebook(cells: list[Any], _: str) -> list[Any]:
            return released_cells(assignment, [c for c in cells if GUARD_TAG not in tags(c)], fixed)

        def for_students(cells: list[Any], _: str) -> list[Any]:
            return [cell for cell in cells if grade_id(cell) not in assignment.skip]

        command.change_cells(first=for_the_gradebook, last=for_students)
        if release.is_dir():
            remember_release(assignment, release)
        with _restoring(release):
            command.run(ignoring=NEVER_COPIED)
        if command.is_on_every_notebook:
            write_note(assignment.file(_GENERATED), {"version": release_version(assignment)})
        if count := hold_for_new_points(course):
            command.log.warning(
                "%d marks wait for a person. %s scales those that were given on other points.",
                count,
                course.command("rescale"),
            )


def release(course: Course, command: Command) -> Any:
    with course.lock():
        _prepare_source(course)
    current_scheme(course)  # raises if the points have changed since generating
    if _is_out_of_date(course):
        raise ScenelabError(f"The release lacks your changes. {course.advice_to_generate}")
    return command.run(ignoring=NEVER_COPIED)


def supply_notices(course: Course) -> Iterator[str]:
    """What this release gives away, and what the course's other releases give away of this one."""
    assignment, others = course.assignment, []
    for name in set(assignment_names(course.root)) - {course.name}:
        with suppress(ScenelabError):  # which that assignment's own commands report
            others.append(up_to_date(Course(course.root, name)).assignment)
    for function, needed_by in supplied_functions(assignment).items():
        task = assignment.task_of_function[function]
        state = "skipped" if task.id in assignment.skip else "not assigned"
        yield (
            f"The release supplies {function}, which gives that solution away: {needed_by} needs "
            f"it, and its task {task.id} is {state} in {course.name}. To avoid that, delete the "
            "cells that use it."
        )
    for other in others:
        for giver, grader in ((assignment, other), (other, assignment)):
            with suppress(ScenelabError):
                given = {giver.task_of_function[name].id for name in supplied_functions(giver)}
                if both := ", ".join(sorted(given & grader.tasks.keys())):
                    yield (
                        f"{grader.name} grades {both}, which {giver.name} supplies. "
                        f"Release {giver.name} only after {grader.name} is due."
                    )


def _prepare_source(course: Course) -> list[str]:
    take_over_edits(course)
    remarks = [*update_source(course), *_overruled_points(course)]
    verifier = Verifier(course.assignment, course.seed, course.root)
    verifier.quickly(course.folder("source"), added_files(course))
    return remarks


def _is_out_of_date(course: Course) -> bool:
    made_from = read_note(course.assignment.file(_GENERATED)).get("version")
    return made_from not in (None, release_version(course.assignment))


def _overruled_points(course: Course) -> Iterator[str]:
    """Points that were changed in a cell, where they have no effect."""
    assignment = course.assignment
    declared = assignment.with_settings(points={}).items
    for cell in (
        cell for name in assignment.notebooks for cell in assignment.lessons[name]["cells"]
    ):
        item, points = assignment.items.get(str(grade_id(cell))), points_of(cell)
        if item and points not in (None, item.points, declared[item.id].points):
            yield (
                f"{item.id} gets {item.points:g} points, and not its cell's {points:g}. "
                f"[points] in {course.settings_file.name} decides."
            )


def _cells_to_keep(course: Course) -> set[str]:
    """nbgrader cannot drop a cell that anyone has been graded on, or add one beside it."""
    with course.gradebook() as gradebook:
        fixed = fixed_cells(gradebook, course.name)
    for item in course.assignment.items.values():
        if fixed and item.id not in fixed.get(item.notebook, ()):
            raise ScenelabError(
                f"{item.id} is new, and nbgrader takes no new cell once students have been graded. "
                f"Add it to `skip` in {course.settings_file.name}, or to another assignment."
            )
    return {name for names in fixed.values() for name in names}


@contextmanager
def _restoring(release: Path) -> Iterator[None]:
    """nbgrader deletes the release when generating fails, and grading needs it."""
    with tempfile.TemporaryDirectory() as name:
        kept = shutil.copytree(release, Path(name, "release")) if release.is_dir() else None
        try:
            yield
        except BaseException:
            if kept:
                shutil.copytree(kept, release, dirs_exist_ok=True)
            raise
