"""Make a student's zip, and say what it leaves out and what is unfinished in it."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from scenelab.hand_in.rehearsal import rehearse
from scenelab.workspace.answers import ANSWERED, UNREADABLE, answered_cells, question_states
from scenelab.workspace.files import contents, file_of
from scenelab.workspace.folder import Workspace
from scenelab.workspace.work import Work, select_work, work_in


def hand_in(workspace: Workspace, target: Path) -> Iterator[str]:
    """Write the zip, and yield what the student should know of it."""
    work = work_in(workspace.folder, workspace.assignment)
    files = {p: f for p, f in work.files.items() if workspace.folder / p != target.resolve()}
    _write_zip(contents(files), target)
    yield from work.left_out_lines()

    yield "Checking the zip as the grader will..."
    with zipfile.ZipFile(target) as archive:
        unpacked = [file_of(name, archive.read(name)) for name in archive.namelist()]
    packed = select_work(unpacked, workspace.assignment)
    verdicts = list(rehearse(contents(packed.code), workspace))
    unfinished = [f"Task {verdict.text}" for verdict in verdicts if not verdict.passes]
    unfinished += _open_questions(packed, workspace)
    if unfinished:
        yield f"{sum(verdict.passes for verdict in verdicts)} of {len(verdicts)} tasks pass."
    yield from unfinished or ["Every public check passes, and every question has an answer."]
    yield f"Wrote {sum(not path.endswith('/') for path in files)} files to {target}"


def _write_zip(files: dict[str, bytes], target: Path) -> None:
    partial = target.with_name(f".{target.name}.new")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    partial.replace(target)


def _open_questions(work: Work, workspace: Workspace) -> Iterator[str]:
    assignment = workspace.assignment
    for notebook in assignment.notebooks:
        if answered_cells(work.notebooks, notebook) is None:
            yield f"Notebook {notebook}.ipynb is missing or cannot be read"
    for name, state in question_states(work.notebooks, assignment).items():
        if state not in (ANSWERED, UNREADABLE):
            yield f"Question {name} in {assignment.questions[name].notebook}: {state}"
