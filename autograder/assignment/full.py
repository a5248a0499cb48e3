"""An assignment with all that students do not get, as one course has set it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, TypeAdapter

from autograder.assignment import lessons
from autograder.assignment.content import (
    NOTEBOOKS,
    PASS_MARKS,
    REFERENCE,
    Content,
    part_of,
    place_of,
    read_content,
)
from autograder.assignment.settings import PassMark, Settings, Table, naming_mistakes_in, parse_toml
from autograder.assignment.solutions import SolutionModule
from scenelab.assignment import DECLARATIONS, DEFAULT_NAME, Assignment, Question, Task
from scenelab.errors import ScenelabError, unknown_name
from scenelab.workspace.answers import grade_id


class GeneratedData(Table):
    classes: int
    test_examples: int


class _Declarations(Table):
    """assignment.toml."""

    model_config = ConfigDict(strict=False)

    tasks: dict[str, dict[str, Any]]
    questions: dict[str, dict[str, Any]] = Field(default_factory=dict)
    calls: dict[str, list[str]] = Field(default_factory=dict)
    generated_data: dict[str, GeneratedData] = Field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class FullAssignment(Assignment):
    """Its files are read once, so an edit during a long run cannot mix two versions."""

    content: Content
    folder: Path | None  # where the content is; None for the shipped one
    settings: Settings
    lessons: Mapping[str, Any]  # every notebook, assigned or not
    calls: Mapping[str, list[str]]  # by notebook, the functions that it runs indirectly
    generated_data: Mapping[str, GeneratedData]
    pass_marks: Mapping[str, Mapping[str, PassMark]]  # the content's, by data set and task

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the files travel to another process."""
        return load_assignment, (self.settings, self.folder, self.name, self.content)

    def with_settings(self, **changes: Any) -> FullAssignment:
        settings = self.settings.model_copy(update=changes)
        return load_assignment(settings, self.folder, self.name, self.content)

    def file(self, path: str) -> Path:
        """Where to edit a file of the content."""
        return place_of(path, self.folder)

    def table(self, path: str) -> dict[str, Any]:
        """A TOML file of the content; empty if it is missing."""
        with naming_mistakes_in(self.file(path)):
            return parse_toml(self.content.get(path, b""))

    @cached_property
    def reference(self) -> dict[str, SolutionModule]:
        """By the module's name."""
        return {
            name.removesuffix(".py"): SolutionModule(self.file(f"{REFERENCE}/{name}"), source)
            for name, source in part_of(self.content, REFERENCE, ".py").items()
        }

    def solution_of(self, task: Task) -> SolutionModule:
        module = self.reference.get(task.module)
        for name in task.functions:
            if module is None or name not in module.definitions:
                file = self.file(f"{REFERENCE}/{task.module}.py")
                raise ScenelabError(f"{file} lacks {name}, a function of the task {task.id}.")
        return self.reference[task.module]

    @property
    def images(self) -> str:
        """The course's data set; empty if this assignment has no use for one."""
        is_used = any(task.uses_course_images for task in self.declared_tasks.values())
        return self.settings.data if is_used else ""

    def data_for(self, task: Task) -> str:
        return task.data or self.settings.data

    def pass_mark(self, task: Task) -> PassMark | None:
        """The course's own, or else the one that came with the content."""
        data = self.data_for(task)
        own = self.settings.pass_marks.get(data, {}).get(task.id)
        return own or self.pass_marks.get(data, {}).get(task.id)


def load_assignment(
    settings: Settings | None = None,
    folder: Path | None = None,
    name: str = DEFAULT_NAME,
    content: Content | None = None,
) -> FullAssignment:
    """With no folder, the shipped one."""
    settings, content = settings or Settings(), content or read_content(folder)
    notebooks = {
        path.removesuffix(".ipynb"): lessons.parse_notebook(
            place_of(f"{NOTEBOOKS}/{path}", folder), data
        )
        for path, data in part_of(content, NOTEBOOKS).items()
        if "/" not in path
    }
    with naming_mistakes_in(place_of(DECLARATIONS, folder)):
        declared = _Declarations.model_validate(parse_toml(content.get(DECLARATIONS, b"")))
        tasks = _items(Task, declared.tasks)
        questions = _items(Question, declared.questions)
        _check_declarations(tasks, questions, notebooks)
    questions = questions | _added_questions(notebooks, {*tasks, *questions})
    with naming_mistakes_in(place_of(PASS_MARKS, folder)):
        pass_marks = Settings.model_validate(parse_toml(content.get(PASS_MARKS, b""))).pass_marks
    with naming_mistakes_in(f"{name}.toml"):
        _check_names(settings, tasks, questions, notebooks)
    return FullAssignment(
        declared_tasks={id_: _as_set(task, settings) for id_, task in tasks.items()},
        declared_questions={id_: _as_set(item, settings) for id_, item in questions.items()},
        notebooks=tuple(sorted(set(settings.notebooks or notebooks))),
        skip=tuple(settings.skip),
        name=name,
        data=settings.data,
        check_seconds=settings.limits.check_seconds,
        memory_mb=settings.limits.memory_mb,
        content=content,
        folder=folder,
        settings=settings,
        lessons=notebooks,
        calls=declared.calls,
        generated_data=declared.generated_data,
        pass_marks=pass_marks,
    )


def _items[Item: (Task, Question)](kind: type[Item], tables: dict[str, Any]) -> dict[str, Item]:
    for table in tables.values():
        _require_known("key", table, kind.__dataclass_fields__)
    with_ids = {name: table | {"id": name} for name, table in tables.items()}
    return TypeAdapter(dict[str, kind]).validate_python(with_ids)  # type: ignore[valid-type]


def _require_known(kind: str, names: Iterable[str], choices: Iterable[str]) -> None:
    for name in names:
        if name not in choices:
            raise ValueError(unknown_name(kind, name, choices))


def _check_declarations(
    tasks: dict[str, Task], questions: dict[str, Question], notebooks: Iterable[str]
) -> None:
    items: list[Task | Question] = [*tasks.values(), *questions.values()]
    _require_known("notebook", (item.notebook for item in items), notebooks)
    if not all(0 <= item.points <= 1e4 for item in items):
        raise ValueError("Points go from 0 to 10,000.")
    taken = {task.module for task in tasks.values()}
    for task in tasks.values():
        _require_known("task", task.builds_on, tasks)
        if task.id in questions:
            raise ValueError(f"{task.id} is both a task and a question.")
        if not (task.functions and 0 <= task.accuracy_share <= 1):
            raise ValueError(f"{task.id} needs a function, and an accuracy_share from 0 to 1.")
        if not 0 <= task.extra_points <= 1e4:
            raise ValueError(f"{task.id}: extra_points go from 0 to 10,000.")
        if (task.extra_points or task.leaderboard) and not task.accuracy_share:
            raise ValueError(f"{task.id} needs an accuracy_share for extra_points or leaderboard.")
        for name in (task.id, task.module, *task.functions):
            if not name.isidentifier():
                raise ValueError(f"{task.id}: {name!r} must be letters, digits and underscores.")
        if twice := taken.intersection(task.functions):
            raise ValueError(f"{task.id}: {twice.pop()} is another task's function, or a module.")
        taken.update(task.functions)


def _added_questions(notebooks: Mapping[str, Any], declared: set[str]) -> dict[str, Question]:
    """A graded cell that is not declared is a question, for the points in the cell."""
    return {
        id_: Question(id_, name, points)
        for name, notebook in notebooks.items()
        for cell in notebook["cells"]
        if (id_ := grade_id(cell)) and id_ not in declared
        if (points := lessons.points_of(cell)) is not None
    }


def _check_names(
    settings: Settings, tasks: Iterable[str], questions: Iterable[str], notebooks: Iterable[str]
) -> None:
    items = [*tasks, *questions]
    _require_known("notebook", settings.notebooks or (), notebooks)
    _require_known("task or question to skip called", settings.skip, items)
    _require_known("task or question for `bonus` called", settings.bonus, items)
    _require_known("task or question under [points] called", settings.points, items)
    _require_known("task under [limits] called", settings.limits.accuracy_seconds, tasks)
    for marks in settings.pass_marks.values():
        _require_known("task under [pass_marks] called", marks, tasks)


def _as_set[Item: (Task, Question)](item: Item, settings: Settings) -> Item:
    points = float(settings.points.get(item.id, item.points))
    return replace(item, points=points, bonus=item.bonus or item.id in settings.bonus)
