"""Help for a learner who studies alone. None of it is in a course's release."""

import ast
import re
import shutil
from collections import Counter
from pathlib import Path

from autograder import guides, reference
from autograder.files import PROJECT, REFERENCE
from autograder.stubs import SOLUTION, stub_files
from scenelab.errors import ScenelabError
from scenelab.tasks import find_tasks
from scenelab.workspace.work import PACKAGE

_shown: Counter[str] = Counter()


def hint(task_id: str, number: int | None = None) -> None:
    """Show a task's next hint, or the one with this number."""
    (task,) = find_tasks([task_id])
    hints = guides.hints(task.id)
    _shown[task.id] = number = max(1, min(number or _shown[task.id] + 1, len(hints)))
    print(f"Hint {number} of {len(hints)} for {task.id}: {hints[number - 1]}")
    if number == len(hints):
        print("That was the last one; `solution` shows the model solution.")


def solution(task_id: str) -> None:
    """Show the model solution of a task, ready to paste."""
    (task,) = find_tasks([task_id])
    source = (REFERENCE / f"{task.module}.py").read_text(encoding="utf-8")
    lines = source.splitlines()
    own = [node for node in ast.parse(source).body if getattr(node, "name", "") in task.functions]
    used = {part.id for node in own for part in ast.walk(node) if isinstance(part, ast.Name)}
    # The imports and constants that the stubs leave out, as far as this task needs them.
    stripped = (block[0] for block in SOLUTION.finditer(source) if not block[1])
    needed = [
        line
        for line in "".join(stripped).splitlines()
        if used & set(re.findall(r"\w+", line.rpartition("import ")[2]))
    ]
    parts = ["\n".join(lines[node.lineno - 1 : node.end_lineno]) for node in own]
    print(f"# In {PACKAGE}/{task.module}.py, paste this in place of {', '.join(task.functions)}.")
    print(
        re.sub(
            r".*### \w+ SOLUTION\n", "", "\n\n\n".join(filter(None, ["\n".join(needed), *parts]))
        )
    )


def borrow(task_id: str) -> None:
    """Use the model solution of a task in this notebook, until `give_back` or a restart."""
    from scenelab.lesson import student

    (task,) = find_tasks([task_id])
    student.borrowed |= {name: getattr(reference, name) for name in task.functions}
    print(f"This notebook now uses the model solution of {task.id}. Your own code is untouched.")


def give_back(task_id: str) -> None:
    """Use your own code for a task again."""
    from scenelab.lesson import student

    for name in find_tasks([task_id])[0].functions:
        student.borrowed.pop(name, None)
    print(f"This notebook now uses your own {task_id}.")


def answer(question_id: str) -> None:
    """Show the model answer to a written question, and how it is marked."""
    model = guides.model_answer(question_id)
    print(f"{model.answer}\n\nRubric: {model.rubric}")


def lay_out_workspace(folder: Path) -> tuple[int, int]:
    """Add the notebooks and stubs that are not there yet. Returns how many were added and kept."""
    if folder.is_file():
        raise ScenelabError(f"{folder} is a file. Name a folder for the workspace.")
    notebooks = {folder / "notebooks" / f.name: f for f in (PROJECT / "notebooks").glob("*.ipynb")}
    stubs = {folder / PACKAGE / name: text for name, text in stub_files().items()}
    added = 0
    for target, source in (notebooks | stubs).items():
        if not (target.exists() or target.is_symlink()):
            target.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(source, Path):
                shutil.copyfile(source, target)
            else:
                target.write_text(source, encoding="utf-8", newline="\n")
            added += 1
    return added, len(notebooks) + len(stubs) - added
