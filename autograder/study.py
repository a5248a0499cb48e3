"""Help for a learner who studies alone. None of it is in a course's release."""

import ast
import shutil
from collections import Counter
from pathlib import Path

from autograder import guides, reference
from autograder.files import PROJECT, REFERENCE
from autograder.stubs import stub_files
from scenelab.submission import PACKAGE
from scenelab.tasks import find_tasks

_shown: Counter[str] = Counter()


def hint(task_id: str, number: int | None = None) -> None:
    """Show a task's next hint, or the one with this number."""
    (task,) = find_tasks([task_id])
    hints = guides.hints(task.id)
    _shown[task.id] = number = max(1, min(number or _shown[task.id] + 1, len(hints)))
    print(f"Hint {number} of {len(hints)} for {task.id}: {hints[number - 1]}")


def solution(task_id: str) -> None:
    """Show the model solution of a task, with its module's imports."""
    (task,) = find_tasks([task_id])
    source = (REFERENCE / f"{task.module}.py").read_text(encoding="utf-8")
    lines: list[str | None] = list(source.splitlines())
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            # Other tasks go whole; this one loses only its docstring, which the learner has.
            cut = node.body[0] if node.name in task.functions else node
            for number in range(cut.lineno - 1, cut.end_lineno or 0):
                lines[number] = None
    kept = "\n".join(line for line in lines if line is not None and "SOLUTION" not in line)
    print("\n\n".join(filter(None, (part.strip("\n") for part in kept.split("\n\n")))))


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


def answer(question_id: str) -> None:
    """Show the model answer to a written question, and how it is marked."""
    model = guides.model_answer(question_id)
    print(f"{model.answer}\n\nRubric: {model.rubric}")


def lay_out_workspace(folder: Path) -> tuple[int, int]:
    """Add the notebooks and stubs that are not there yet. Returns how many were added and kept."""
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
