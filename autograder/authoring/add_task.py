"""Add a small working task to an assignment, for its instructor to turn into their own."""

import builtins
import keyword
import re
from pathlib import Path
from string import Template
from typing import Any

from nbformat import v4

from autograder.assignment.content import CHECKS, HIDDEN, NOTEBOOKS, REFERENCE, Content
from autograder.assignment.full import FullAssignment, load_assignment
from autograder.assignment.lessons import notebook_text
from autograder.assignment.solutions import names_bound
from autograder.authoring.catalogue import KINDS, catalogue_file
from autograder.files import write_whole
from scenelab.assignment import DECLARATIONS, Task
from scenelab.checking.runner import check_file
from scenelab.errors import ScenelabError

_EXAMPLE = Path(__file__).parent / "example_task"


def add_task(assignment: FullAssignment, task_id: str, notebook: str) -> list[Path]:
    """Returns the files that it wrote or added to."""
    task = Task(task_id, task_id.replace("_", " ").capitalize(), notebook, 2, (task_id,))
    _require_free_name(assignment, task)
    changed = _with_example(assignment, task)
    content = assignment.content | changed
    load_assignment(assignment.settings, assignment.folder, assignment.name, content)  # or raises
    for path, data in changed.items():
        write_whole(assignment.file(path), data.decode())
    return [assignment.file(path) for path in changed]


def _require_free_name(assignment: FullAssignment, task: Task) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,49}", task.id) or keyword.iskeyword(task.id):
        raise ScenelabError(
            f"{task.id!r} cannot name a task and its function. Use up to 50 small letters, "
            "digits and underscores, as in image_moments."
        )
    taken = {*assignment.declared_tasks, *assignment.declared_questions, *dir(builtins)}
    taken |= {*assignment.task_of_function, *assignment.reference, task.module, "helpers"}
    if module := assignment.reference.get(task.module):
        taken |= names_bound(module.tree)
    has_checks = any(
        f"{part}/{check_file(task.id)}" in assignment.content for part in (CHECKS, HIDDEN)
    )
    if task.id in taken or has_checks:
        raise ScenelabError(f"The name {task.id} is taken in {assignment.name}. Choose another.")


def _with_example(assignment: FullAssignment, task: Task) -> Content:
    """The files that change. The declaration comes last, so that the task appears whole."""
    lesson = assignment.lessons[task.notebook]
    changed = {
        f"{NOTEBOOKS}/{task.notebook}.ipynb": notebook_text(_with_cells(lesson, task)).encode()
    }
    parts = {
        f"{REFERENCE}/{task.module}.py": "solution",
        f"{REFERENCE}/{task.module}.toml": "hints",
        f"{CHECKS}/{check_file(task.id)}": "public_check",
        f"{HIDDEN}/{check_file(task.id)}": "hidden_check",
        **{catalogue_file(kind, task): kind for kind in KINDS},
        DECLARATIONS: "declaration",
    }
    for path, part in parts.items():
        template = Template((_EXAMPLE / f"{part}.txt").read_text(encoding="utf-8"))
        text = template.substitute(id=task.id, title=task.title, notebook=task.notebook)
        before = assignment.content.get(path, b"").rstrip()
        changed[path] = (before + b"\n" + text.encode()).lstrip(b"\n")
    return changed


def _with_cells(lesson: dict[str, Any], task: Task) -> dict[str, Any]:
    grading = {"grade": True, "grade_id": task.id, "points": task.points, "locked": True}
    grading |= {"solution": False, "task": False, "schema_version": 3}
    new = [
        v4.new_markdown_cell(
            f"## {task.title}\n\nValues are often centred, so that their mean is 0.",
            metadata={"tags": [task.id]},
        ),
        v4.new_markdown_cell(
            f"**Task `{task.id}`.** Write `{task.id}` in `student_code/{task.module}.py`."
        ),
        v4.new_code_cell(
            f'from scenelab.lesson import check\n\ncheck("{task.id}")',
            metadata={"nbgrader": grading},
        ),
    ]
    cells = list(lesson["cells"])
    ends_with_references = bool(cells) and cells[-1]["source"].startswith("## References")
    place = len(cells) - ends_with_references
    return lesson | {"cells": [*cells[:place], *new, *cells[place:]]}
