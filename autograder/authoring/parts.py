"""Whether every task and question has all its parts. Each problem names the file to change."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from autograder.assignment import guides
from autograder.assignment.content import CHECKS, HIDDEN, NOTEBOOKS, REFERENCE, part_of
from autograder.assignment.full import FullAssignment
from autograder.assignment.lessons import is_answer_cell, points_of
from autograder.authoring.catalogue import KINDS, catalogue_file, entries
from autograder.release.lessons import released_lessons
from scenelab.assignment import DECLARATIONS, Task
from scenelab.checking.runner import check_file
from scenelab.workspace.answers import grade_id

_IMPORTS_AUTOGRADER = re.compile(r"^\s*(from|import) autograder\b", re.MULTILINE)
_STUDENTS_LACK_IT = "imports autograder, which students do not have. Only a hidden check may."


def missing_essentials(assignment: FullAssignment) -> Iterator[str]:
    """What a release, or grading, cannot do without."""
    for task in assignment.tasks.values():
        for path in (f"{folder}/{check_file(task.id)}" for folder in (CHECKS, HIDDEN)):
            if path not in assignment.content:
                yield f"{assignment.file(path)} is missing. It holds checks of the task {task.id}."
    for name, source in part_of(assignment.content, CHECKS, ".py").items():
        if _IMPORTS_AUTOGRADER.search(source.decode(errors="replace")):
            yield f"{assignment.file(f'{CHECKS}/{name}')} {_STUDENTS_LACK_IT}"
    for notebook, cells in released_lessons(assignment).items():
        file = assignment.file(f"{NOTEBOOKS}/{notebook}.ipynb")
        if any(c["cell_type"] == "code" and _IMPORTS_AUTOGRADER.search(c["source"]) for c in cells):
            yield f"{file} {_STUDENTS_LACK_IT}"
        graded = Counter(str(grade_id(cell)) for cell in cells if points_of(cell) is not None)
        own = {name for name, item in assignment.items.items() if item.notebook == notebook}
        for name in sorted(own - graded.keys()):
            yield f"{file} has no graded cell called {name}. Put it back, or skip {name}."
        for name in (name for name in graded if graded[name] > 1 or name not in own):
            yield f"{file} has a graded cell called {name!r}, and that name belongs to another."


def missing_evidence(assignment: FullAssignment) -> Iterator[str]:
    """What learners, markers and the proof of the checks need besides."""
    for task in assignment.tasks.values():
        yield from _missing_from_task(assignment, task)
    cells = (cell for lesson in assignment.lessons.values() for cell in lesson["cells"])
    with_answer_cell = {grade_id(cell) for cell in cells if is_answer_cell(cell)}
    for question in assignment.questions.values():
        if question.id in with_answer_cell and not guides.model_answer(assignment, question.id):
            file = assignment.file(f"{NOTEBOOKS}/{question.notebook}.ipynb")
            yield f"{file}: {question.id} has no model answer. Write one in its answer cell."
    for folder in (CHECKS, HIDDEN):
        for name in part_of(assignment.content, folder):
            task_id = re.fullmatch(r"test_(\w+)\.py", name)
            if task_id and task_id[1] not in assignment.declared_tasks:
                yield (
                    f"{assignment.file(f'{folder}/{name}')} never runs, since {DECLARATIONS} has "
                    f"no task {task_id[1]}. Move its checks into their task's file."
                )


def _missing_from_task(assignment: FullAssignment, task: Task) -> Iterator[str]:
    module = assignment.solution_of(task)
    for name in task.functions:
        if not ast.get_docstring(module.definitions[name]):
            yield f"{module.file}: {name} has no docstring, so students cannot know what to write."
    if not guides.hints(assignment, task.id):
        yield f"{assignment.file(f'{REFERENCE}/{task.module}.toml')} has no hints for {task.id}."
    if task.accuracy_share and not assignment.pass_mark(task):
        yield (
            f"{assignment.name}.toml has no pass mark for {task.id} on "
            f"{assignment.data_for(task)!r}. Run "
            f"`scenelab course calibrate --assignment {assignment.name} --task {task.id}`."
        )
    for kind in KINDS:
        file = assignment.file(catalogue_file(kind, task))
        if not (found := entries(assignment, [task], kind)):
            yield f"{file} has no {kind} solution of {task.id}."
        for entry in found[:1] if kind == "trivial" else ():
            if not any(re.search(rf"\b{name}\b", entry.append) for name in task.functions):
                yield f"{file}: the entry {task.id} does not define {', '.join(task.functions)}."
        for entry in found:
            try:
                entry.apply(module.text)
            except ValueError as error:
                yield f"{file} no longer fits {module.file.name}. {error}"
