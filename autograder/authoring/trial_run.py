"""Run an assignment's notebooks in a release of their own, as a student who has solved it would."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from autograder.assignment.content import NOTEBOOKS
from autograder.assignment.full import FullAssignment
from autograder.authoring.catalogue import solution_files
from autograder.files import private_cache
from autograder.release.build import release_files
from autograder.release.lessons import released_lessons
from autograder.release.supplied import supplied_functions
from scenelab.datasets import SCENE_SETS
from scenelab.parallel import progress_bar
from scenelab.workspace.files import write_files
from scenelab.workspace.work import PACKAGE

CELL_SECONDS = 1800


def failing_notebooks(
    assignment: FullAssignment, root: Path, added: Mapping[str, bytes]
) -> Iterator[str]:
    """`added` has the instructor's own files. Data sets are cut to a few examples a class."""
    with tempfile.TemporaryDirectory(dir=private_cache()) as name:
        folder = Path(name)
        write_files(folder, {**release_files(assignment), **added, **_solved(assignment)})
        if (data := assignment.settings.data) not in SCENE_SETS:
            (folder / Path(data).name).symlink_to(root / Path(data).expanduser())
        for notebook, cells in progress_bar(released_lessons(assignment).items(), unit="notebook"):
            if failure := _failure(assignment.lessons[notebook] | {"cells": cells}, folder):
                yield f"{assignment.file(f'{NOTEBOOKS}/{notebook}.ipynb')} does not run. {failure}"


def _solved(assignment: FullAssignment) -> dict[str, bytes]:
    """The reference, without the functions that a student would not have."""
    files, supplied = solution_files(assignment), supplied_functions(assignment)
    for name, task in assignment.task_of_function.items():
        path = f"{PACKAGE}/{task.module}.py"
        if task.id not in assignment.tasks and name not in supplied and path in files:
            files[path] += f"\nglobals().pop({name!r}, None)\n".encode()
    return files


def _failure(lesson: dict[str, object], folder: Path) -> str:
    client = NotebookClient(nbformat.from_dict(lesson), timeout=CELL_SECONDS, kernel_name="python3")
    client.config.KernelManager.transport_encryption = "auto"  # or each kernel prints a warning
    try:
        client.execute(cwd=str(folder), env=os.environ | {"SCENELAB_QUICK": "1"})
    except CellExecutionError as error:
        cell = re.search(r"-{10,}\n(.*)", error.traceback)
        return f"The cell that begins {cell and cell[1]!r} raised {error.ename}: {error.evalue}"
    except (CellTimeoutError, DeadKernelError) as error:
        return str(error)
    return ""
