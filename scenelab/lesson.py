"""What a notebook needs: your code as it is now on disk, its checks, and the data."""

import functools
import os
import traceback
from collections.abc import Callable, Collection
from importlib import import_module
from pathlib import Path
from typing import Any

from data_scripts import modelnet
from data_scripts.store import data_folder
from scenelab import checkpoints, jupyter
from scenelab.assignment import Task
from scenelab.checking.faults import describe, fault_from
from scenelab.checking.runner import Outcome
from scenelab.checking.summary import PublicResults, next_step
from scenelab.datasets import SCENE_SETS, Dataset, default_name, load_dataset
from scenelab.datasets import load_objects as _load_objects
from scenelab.errors import DataError, ScenelabError
from scenelab.survey import survey
from scenelab.workspace.folder import Workspace
from scenelab.workspace.loading import StudentCode, code_digest
from scenelab.workspace.loans import loans

QUICK_EXAMPLES = 10  # of each class, in a quick run

Outcomes = dict[Task, list[Outcome]]

jupyter.add_command()


class Stop(ScenelabError):
    """Ends Run All with one message, in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        jupyter.scroll_here()
        return super()._render_traceback_()


def _stop_quietly(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function, updated=())
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except DataError as error:
            raise Stop(str(error)) from None
        except NotImplementedError:
            workspace = Workspace.find()
            if task := workspace.assignment.task_of_function.get(function.__name__):
                action = f"write {function.__name__}"
                raise Stop(next_step(workspace, task, action, jupyter.COMMAND)) from None
            raise

    return wrapper


class _Student:
    """``student.function(...)`` runs the function as it is now saved in student_code/."""

    def __dir__(self) -> list[str]:
        return list(Workspace.find().assignment.task_of_function)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        workspace = Workspace.find()
        code = StudentCode(workspace.folder, workspace.assignment)
        task = workspace.assignment.task_of_function.get(name)
        lender = task and loans(workspace).get(task.id)
        try:
            return _stop_quietly(getattr(import_module(lender) if lender else code, name))
        except SyntaxError as error:
            raise Stop(str(fault_from(**describe(error, code.folder)))) from None


student = _Student()


def _outcomes_so_far(workspace: Workspace) -> Outcomes:
    """What this kernel's checks have found since the code last changed."""
    return _outcomes_of(workspace.folder, code_digest(workspace.folder, workspace.assignment))


@functools.lru_cache(maxsize=1)
def _outcomes_of(folder: Path, code: str) -> Outcomes:
    return {}


def check(task_id: str, *, debug: bool = False) -> None:
    """Run a task's public checks. With `debug`, show the whole traceback of an error."""
    workspace = Workspace.find()
    (task,) = workspace.assignment.find_tasks([task_id])
    (known := _outcomes_so_far(workspace)).pop(task, None)
    results = PublicResults(workspace, [task], known=known)
    print(results.details())
    if debug and results.first_error:
        print("".join(traceback.format_exception(results.first_error)))
    elif results.first_error:
        print(f'check("{task.id}", debug=True) shows the whole traceback.')
    is_borrowed, step = task.id in loans(workspace), results.next_step(jupyter.COMMAND)
    if is_borrowed:
        _remind_of_loan(task.id)
    if results.unfinished and not is_borrowed:
        raise Stop(step)
    if results.unfinished and _is_validating():
        raise Stop(f"{task.id} is borrowed, and a loan earns no points. {step}")


def _is_validating() -> bool:
    return os.environ.get("NBGRADER_EXECUTION") == "validate"


def progress() -> None:
    """Show how far every task and question has come, and what is borrowed."""
    workspace = Workspace.find()
    _show_progress(workspace, workspace.assignment.notebooks, known={})


def wrap_up(notebook: str) -> None:
    """Show what is still open in one notebook, and what to do next."""
    workspace = Workspace.find()
    _show_progress(workspace, [notebook], _outcomes_so_far(workspace))


def _show_progress(workspace: Workspace, notebooks: Collection[str], known: Outcomes) -> None:
    tasks = [task for task in workspace.assignment.tasks.values() if task.notebook in notebooks]
    results = PublicResults(workspace, tasks, known=known)
    print(f"{results.table(notebooks)}\n\n{results.next_step(jupyter.COMMAND, notebooks)}")
    for task_id in loans(workspace):
        _remind_of_loan(task_id)


def _remind_of_loan(task_id: str) -> None:
    print(f"{task_id} is borrowed, until `{jupyter.COMMAND} give-back {task_id}`.")


def _announce(data: Dataset, *, of_objects: bool = False) -> Dataset:
    remarks = list(survey(data, of_objects=of_objects))
    if os.environ.get("SCENELAB_QUICK") or _is_validating():
        data = data.first(QUICK_EXAMPLES)
        why = "nbgrader is validating" if _is_validating() else "SCENELAB_QUICK is set"
        print(
            f"Quick mode is on, since {why}: at most {QUICK_EXAMPLES} examples a class are used.\n"
            "The text describes a full run, so the results here will not match it."
        )
    print(data, *remarks, sep="\n")
    return data


@_stop_quietly
def load_scenes(name: str | None = None) -> Dataset:
    """The course's images; without a course, the real scenes if installed, else `practice`."""
    workspace = Workspace.find()
    chosen = name or workspace.assignment.data
    name = chosen or default_name()
    if not chosen and name == "practice":
        print("The real scenes are not installed (`%scenelab data scenes`), so this run uses:")
    in_data_folder = name not in SCENE_SETS and not (workspace.folder / name).is_dir()
    try:
        return _announce(
            load_dataset(name, base=data_folder() if in_data_folder else workspace.folder)
        )
    except DataError as error:
        is_the_courses = in_data_folder and name == workspace.assignment.data
        where = f" Your course's own images go in {data_folder()}." if is_the_courses else ""
        raise Stop(f'{error}{where} Until then, load_scenes("practice") works.') from None


@_stop_quietly
def load_objects(name: str = "plugs") -> Dataset:
    """Labelled 3D objects: each path is a folder of views."""
    return _announce(_load_objects(name), of_objects=True)


@_stop_quietly
def load_furniture(each: int) -> Dataset | None:
    """So many meshes of each class of ModelNet10, or None if it is not installed."""
    if not modelnet.index_file("modelnet10").exists():
        print(
            "ModelNet10 is not installed, so the cells that use it do nothing. To get it, run "
            f"`{jupyter.COMMAND} data modelnet10` (470 MB), and then this cell again."
        )
        return None
    return _announce(_load_objects("modelnet10").first(each))


def checkpoint_file(data: Dataset, *settings: object) -> str:
    """A place for a checkpoint, which moves whenever your code, the data or `settings` change."""
    workspace = Workspace.find()
    code = code_digest(workspace.folder, workspace.assignment)
    return str(checkpoints.place_for(data, code, sorted(loans(workspace)), settings))
