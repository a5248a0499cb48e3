"""The commands that need the autograder. Each imports what it needs, so that starting is quick."""

import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autograder.cli.course import course
from autograder.cli.shared import assignment_option
from autograder.files import AUTOGRADER, STUDENT_SIDE
from scenelab.cli import Commands
from scenelab.cli.doctor import Finding
from scenelab.errors import ScenelabError

if TYPE_CHECKING:
    from autograder.assignment.full import FullAssignment


def attach(main: Commands) -> None:
    """The entry point. A release gets nothing from it, even beside a full installation."""
    if STUDENT_SIDE[0].parent != AUTOGRADER.parent:
        return
    main.solutions["reference"] = _reference
    main.examinations.append(_sandbox_finding)
    for command in (grade, demo, start, hint, solution, borrow, give_back, answer, course):
        main.add_command(command)


def _reference() -> Any:
    from autograder import reference

    return reference


def _assignment_here(name: str | None) -> FullAssignment:
    """Inside a course its own, and elsewhere the shipped one."""
    from autograder.assignment.full import load_assignment
    from autograder.course.opening import course_root, find_course

    return find_course(name).assignment if name or course_root() else load_assignment()


def _sandbox_finding() -> Finding:
    from autograder.sandbox.bubblewrap import sandbox_problem

    return Finding("a sandbox, for grading other people's code", sandbox_problem() or "")


@click.command()
@click.argument("folder", metavar="[DIR]", type=Path, required=False)
@click.argument("more_tasks", metavar="", nargs=-1)
@click.option("--task", "tasks", metavar="ID ...", multiple=True, help="Grade only these tasks.")
@click.option("--data", help="Default: the course's; else scenes if installed, else practice.")
@click.option("--seed", help="Choose the hidden data with this seed.")
@click.option("--no-sandbox", is_flag=True, help="Go on without a sandbox, if none can start.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
@assignment_option
def grade(
    folder: Path | None,
    more_tasks: tuple[str, ...],
    tasks: tuple[str, ...],
    data: str | None,
    seed: str | None,
    no_sandbox: bool,
    as_json: bool,
    name: str | None,
) -> None:
    """Run the public and hidden checks on DIR's student_code, or on your own."""
    from autograder.assignment.full import load_assignment
    from autograder.assignment.settings import Settings
    from autograder.course.opening import course_root, find_course
    from autograder.grading.grader import SELF_STUDY_SEED, Grader
    from scenelab.datasets import default_name
    from scenelab.workspace.folder import find_workspace, require_code

    words = [str(folder), *more_tasks] if folder else []  # `--task a b` leaves b among these
    folders = [word for word in words if _is_folder(word, after_tasks=bool(tasks))]
    if len(folders) > 1:
        raise ScenelabError("Name one folder; name tasks after --task.")
    target = require_code(Path(folders[0])) if folders else find_workspace()
    # A course inside the submission is the student's, and must not set their marks.
    root = course_root()
    if (name or root) and not (root and root.is_relative_to(target.resolve())):
        own = find_course(name)
        grader = Grader(own.assignment, seed or own.seed, own.root)
    else:
        grader = Grader(load_assignment(Settings(data=default_name())), seed or SELF_STUDY_SEED)
    if data:
        grader.assignment = grader.assignment.with_settings(data=data)
    if no_sandbox or not folders:
        grader.assignment = grader.assignment.with_settings(require_sandbox=False)
    chosen = grader.assignment.find_tasks([*tasks, *(w for w in words if w not in folders)])
    report = grader.grade(target, chosen)
    click.echo(report.model_dump_json() if as_json else report.as_text())
    sys.exit(1 if report.total is None else 0)


def _is_folder(word: str, *, after_tasks: bool) -> bool:
    """A plain name is a task's, unless there is a folder of code by that name."""
    from scenelab.workspace.folder import holds_code

    if not word.isidentifier() or holds_code(Path(word)):
        return True
    return Path(word).is_dir() and (word == "student_code" or not after_tasks)


@click.command()
@click.argument("folder", metavar="[DIR]", type=Path, required=False)
def demo(folder: Path | None) -> None:
    """Take a small generated class through nbgrader, in a new folder."""
    from autograder.demo import run_demo

    names = (Path(f"scenelab-demo-{n}" if n > 1 else "scenelab-demo") for n in count(1))
    for line in run_demo(folder or next(name for name in names if not name.exists())):
        click.echo(line)


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
def start(folder: Path) -> None:
    """Lay out the notebooks and stubs for self-study. No file is ever overwritten."""
    from autograder.assignment.full import load_assignment
    from autograder.study import lay_out_workspace

    added, kept = lay_out_workspace(folder)
    click.echo(f"Added {added} files to {folder}, and kept {kept} that were there.")
    click.echo(f"In that folder, run: jupyter lab notebooks/{load_assignment().notebooks[0]}.ipynb")


@click.command()
@click.argument("task")
@click.argument("number", default=1)
@assignment_option
def hint(task: str, number: int, name: str | None) -> None:
    """Show a TASK's first hint, or the one with this NUMBER."""
    from autograder import study

    study.hint(task, number, _assignment_here(name))


@click.command()
@click.argument("task")
@assignment_option
def solution(task: str, name: str | None) -> None:
    """Show a TASK's model solution."""
    from autograder import study

    study.solution(task, _assignment_here(name))


@click.command()
@click.argument("task")
def borrow(task: str) -> None:
    """Let the notebooks use a TASK's model solution, until you give it back."""
    from autograder import study

    study.borrow(task)


@click.command()
@click.argument("task")
def give_back(task: str) -> None:
    """Let the notebooks use your own code for a TASK again."""
    from autograder import study

    study.give_back(task)


@click.command()
@click.argument("question")
@assignment_option
def answer(question: str, name: str | None) -> None:
    """Show the model answer to a written QUESTION."""
    from autograder import study

    study.answer(question, _assignment_here(name))
