"""The commands that need the autograder. Each imports what it needs, so that starting is quick."""

import sys
from itertools import count
from pathlib import Path

import click

from autograder.course.cli import course
from scenelab.doctor import Finding
from scenelab.errors import ScenelabError


def attach(main: click.Group) -> None:
    for command in (grade, demo, start, hint, solution, answer, course):
        main.add_command(command)


def sandbox_finding() -> Finding:
    from autograder.sandbox.bubblewrap import sandbox_problem

    return Finding("a sandbox, for grading other people's code", sandbox_problem() or "")


@click.command()
@click.argument("folder", metavar="[DIR]", type=Path, required=False)
@click.argument("more_tasks", metavar="", nargs=-1)
@click.option("--task", "tasks", metavar="ID ...", multiple=True, help="Grade only these tasks.")
@click.option("--data", help="Default: the course's; else scenes if installed, else practice.")
@click.option("--seed", help="Draw the hidden data with this seed.")
@click.option("--no-sandbox", is_flag=True, help="Go on without a sandbox, if none can start.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
def grade(
    folder: Path | None,
    more_tasks: tuple[str, ...],
    tasks: tuple[str, ...],
    data: str | None,
    seed: str | None,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Run the public and hidden checks on DIR's student_code, or on your own."""
    from autograder.course.layout import Course
    from autograder.grader import SELF_STUDY_SEED, Grader
    from autograder.settings import Settings
    from scenelab.datasets import default_name
    from scenelab.tasks import TASKS, find_tasks
    from scenelab.workspace.folder import find_workspace, require_code

    words = [str(folder), *more_tasks] if folder else []  # `--task a b` leaves b among these
    folders = [word for word in words if word not in TASKS or (not tasks and Path(word).exists())]
    if len(folders) > 1:
        find_tasks(folders[1:] if tasks else [])
        raise ScenelabError("Name one folder; name tasks after --task.")
    chosen = find_tasks([*tasks, *(word for word in words if word not in folders)])
    # A scenelab.toml inside the submission is the student's, and must not set their marks.
    target = require_code(Path(folders[0])) if folders else find_workspace()
    own = Course.around()
    if own and own.root.is_relative_to(target.resolve()):
        own = None
    settings = own.settings if own else Settings(data=default_name())
    changes: dict[str, object] = {"data": data} if data else {}
    if no_sandbox or not folders:
        changes["require_sandbox"] = False
    seed = seed or (own.seed if own else SELF_STUDY_SEED)
    grader = Grader(settings.model_copy(update=changes), seed, own.root if own else None)
    report = grader.grade(target, chosen or None)
    click.echo(report.model_dump_json() if as_json else report.as_text())
    sys.exit(1 if report.total is None else 0)


@click.command()
@click.argument("folder", metavar="[DIR]", type=Path, required=False)
def demo(folder: Path | None) -> None:
    """Take a small generated class through nbgrader, in a new folder."""
    from autograder.demo import run_demo

    names = (Path("scenelab-demo" + f"-{n}" * (n > 1)) for n in count(1))
    for line in run_demo(folder or next(name for name in names if not name.exists())):
        click.echo(line)


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
def start(folder: Path) -> None:
    """Lay out the notebooks and stubs for self-study. No file is ever overwritten."""
    from autograder.study import lay_out_workspace

    added, kept = lay_out_workspace(folder)
    click.echo(f"Added {added} files to {folder}, and kept {kept} that were there.")
    click.echo("In that folder, run: jupyter lab notebooks/00_start.ipynb")


@click.command()
@click.argument("task")
@click.argument("number", default=1)
def hint(task: str, number: int) -> None:
    """Show a TASK's first hint, or the one with this NUMBER."""
    from autograder import study

    study.hint(task, number)


@click.command()
@click.argument("task")
def solution(task: str) -> None:
    """Show a TASK's model solution."""
    from autograder import study

    study.solution(task)


@click.command()
@click.argument("question")
def answer(question: str) -> None:
    """Show the model answer to a written QUESTION."""
    from autograder import study

    study.answer(question)
