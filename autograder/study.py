"""Help for a learner who studies alone. None of it is in a course's release."""

from collections import Counter
from pathlib import Path

from autograder import reference
from autograder.assignment import guides
from autograder.assignment.content import NOTEBOOKS, part_of
from autograder.assignment.full import FullAssignment, load_assignment
from autograder.assignment.solutions import names_bound
from autograder.release.stubs import stub_files
from scenelab.errors import ScenelabError, unknown_name
from scenelab.workspace.files import write_files
from scenelab.workspace.folder import Workspace
from scenelab.workspace.loans import end_loan, lend
from scenelab.workspace.work import PACKAGE

_shown: Counter[str] = Counter()


def hint(task_id: str, number: int | None = None, assignment: FullAssignment | None = None) -> None:
    """Show a task's next hint, or the one with this number."""
    assignment = assignment or load_assignment()
    (task,) = assignment.find_tasks([task_id])
    if not (hints := guides.hints(assignment, task.id)):
        raise ScenelabError(f"{task.id} has no hints.")
    _shown[task.id] = number = max(1, min(number or _shown[task.id] + 1, len(hints)))
    print(f"Hint {number} of {len(hints)} for {task.id}: {hints[number - 1]}")
    if number == len(hints):
        print("That was the last one; `solution` shows the model solution.")
    else:
        print(f"For the next one, ask for hint {task.id} {number + 1}.")


def solution(task_id: str, assignment: FullAssignment | None = None) -> None:
    """Show the model solution of a task, with the imports and helpers that the stubs lack."""
    assignment = assignment or load_assignment()
    (task,) = assignment.find_tasks([task_id])
    module = assignment.solution_of(task)
    print(f"# In {PACKAGE}/{task.module}.py, paste this in place of {', '.join(task.functions)}.")
    for node in module.used_by(task.functions, stop_at=assignment.task_of_function):
        if module.is_solution(node.lineno) or names_bound(node).intersection(task.functions):
            gap = "\n\n" if node in module.definitions.values() else ""
            print(gap + module.without_markers(node))


def borrow(task_id: str) -> None:
    """Use the model solution of a task in every notebook here, until `give_back`."""
    workspace = Workspace.find()
    (task,) = reference.assignment.find_tasks([task_id])
    lend(workspace, task.id, reference.__name__)
    print(f"The notebooks now use the model solution of {task.id}. Your own code is untouched.")


def give_back(task_id: str) -> None:
    """Use your own code for a task again."""
    (task,) = reference.assignment.find_tasks([task_id])
    end_loan(Workspace.find(), task.id)
    print(f"The notebooks now use your own {task.id}.")


def answer(question_id: str, assignment: FullAssignment | None = None) -> None:
    """Show the model answer to a written question, and how it is marked."""
    assignment = assignment or load_assignment()
    if question_id in assignment.declared_tasks:
        raise ScenelabError(f"{question_id} is a task: ask for its `hint` or its `solution`.")
    if not (model := guides.model_answer(assignment, question_id)):
        raise ScenelabError(unknown_name("answer to", question_id, assignment.questions))
    print(f"{model.answer}\n\nRubric: {model.rubric}" if model.rubric else model.answer)


def lay_out_workspace(folder: Path) -> tuple[int, int]:
    """Add the notebooks and stubs that are not there yet. Returns how many were added and kept."""
    if folder.is_file():
        raise ScenelabError(f"{folder} is a file. Name a folder for the workspace.")
    assignment = load_assignment()
    notebooks = part_of(assignment.content, NOTEBOOKS)
    files = {f"{NOTEBOOKS}/{name}": data for name, data in notebooks.items()} | stub_files(
        assignment
    )
    missing = {
        path: data
        for path, data in files.items()
        if not (folder / path).exists(follow_symlinks=False)
    }
    write_files(folder, missing)
    return len(missing), len(files) - len(missing)
