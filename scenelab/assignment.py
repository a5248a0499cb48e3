"""An assignment: its notebooks, tasks and written questions, as students may know them."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from scenelab.errors import ScenelabError, unknown_name

DEFAULT_NAME = "scenelab"
DECLARATIONS = "assignment.toml"
SHIPPED_DECLARATIONS = Path(__file__).with_name(DECLARATIONS)
CHECK_SECONDS, MEMORY_MB = 45, 4096  # for one task, unless the course says otherwise


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    notebook: str
    points: float
    functions: tuple[str, ...]
    builds_on: tuple[str, ...] = ()
    accuracy_share: float = 0  # of the points; the rest is for behaviour
    seconds: int = 120  # time limit on the hidden evaluation data, before scaling to the machine
    data: str | None = None  # that its hidden checks generate, in place of the course's images
    bonus: bool = False
    needs_torch: bool = False
    measure: str = "accuracy"  # what is measured on the hidden data
    forbidden: tuple[str, ...] = ()  # calls that would do the task, as "library.Class.function"
    extra_points: float = 0  # beyond `points`, for accuracy above the pass mark's `bonus_from`
    leaderboard: bool = False  # whether its accuracy and time are ranked, under nicknames
    since: str = ""  # the scenelab that added it to the shipped ones; empty for those of 0.1

    @property
    def module(self) -> str:
        """The module of student_code that holds this task: its notebook's name, unnumbered."""
        return re.sub(r"^\d+_", "", self.notebook)

    @property
    def uses_course_images(self) -> bool:
        return bool(self.accuracy_share) and self.data is None


@dataclass(frozen=True)
class Question:
    id: str
    notebook: str
    points: float
    bonus: bool = False
    since: str = ""  # as for a task


@dataclass(frozen=True, eq=False)
class Assignment:
    """`tasks` and `questions` are the assigned ones: in one of `notebooks`, and not skipped."""

    declared_tasks: Mapping[str, Task]
    declared_questions: Mapping[str, Question]
    notebooks: tuple[str, ...]
    skip: tuple[str, ...] = ()
    name: str = DEFAULT_NAME
    data: str | None = None  # the images that a course uses
    check_seconds: float = CHECK_SECONDS
    memory_mb: int = MEMORY_MB

    @cached_property
    def tasks(self) -> dict[str, Task]:
        return self._assigned(self.declared_tasks)

    @cached_property
    def questions(self) -> dict[str, Question]:
        return self._assigned(self.declared_questions)

    @cached_property
    def items(self) -> dict[str, Task | Question]:
        """The tasks and questions together, notebook by notebook."""
        items: list[Task | Question] = [*self.tasks.values(), *self.questions.values()]
        return {item.id: item for item in sorted(items, key=lambda item: item.notebook)}

    @cached_property
    def task_of_function(self) -> dict[str, Task]:
        """Of every declared task, since a release may supply one that is not assigned."""
        return {name: task for task in self.declared_tasks.values() for name in task.functions}

    @cached_property
    def module_files(self) -> set[str]:
        """The names of the files that student_code/ may be given with."""
        return {"__init__.py", *(f"{task.module}.py" for task in self.declared_tasks.values())}

    def _assigned[Item: (Task, Question)](self, declared: Mapping[str, Item]) -> dict[str, Item]:
        return {
            name: item
            for name, item in declared.items()
            if item.notebook in self.notebooks and name not in self.skip
        }

    def find_tasks(self, ids: Iterable[str]) -> list[Task]:
        """The tasks with these ids, in the assignment's order."""
        ids = list(ids)
        for name in (name for name in ids if name not in self.tasks):
            if name in self.declared_questions:
                raise ScenelabError(f"{name} is a written question, not a task.")
            if name in self.declared_tasks:
                raise ScenelabError(f"The task {name} is not assigned in {self.name}.")
            raise ScenelabError(unknown_name("task", name, self.tasks))
        return [task for task in self.tasks.values() if task.id in ids]

    def to_json(self) -> str:
        """All that students are told, as a release's assignment.json holds it."""
        fields = {
            "name": self.name,
            "data": self.data and Path(self.data).name,
            "notebooks": self.notebooks,
            "skip": self.skip,
            "limits": {"check_seconds": self.check_seconds, "memory_mb": self.memory_mb},
            "tasks": {name: asdict(task) for name, task in self.declared_tasks.items()},
            "questions": {name: asdict(item) for name, item in self.declared_questions.items()},
        }
        return json.dumps(fields, indent=1)


def shipped_assignment() -> Assignment:
    """The one that comes with scenelab, whole."""
    return _declared_in(tomllib.loads(SHIPPED_DECLARATIONS.read_text(encoding="utf-8")))


def assignment_from_json(text: str | bytes) -> Assignment:
    """A release that declares no tasks, as none did before scenelab 0.3, has the first ones."""
    fields = json.loads(text)
    return replace(
        _declared_in(fields) if "tasks" in fields else _first_assignment(),
        name=fields.get("name", DEFAULT_NAME),
        data=fields["data"],
        notebooks=tuple(fields["notebooks"]),
        skip=tuple(fields.get("skip", ())),
        **fields.get("limits", {}),
    )


def _first_assignment() -> Assignment:
    shipped = shipped_assignment()
    return replace(
        shipped,
        declared_tasks={id_: task for id_, task in shipped.tasks.items() if not task.since},
        declared_questions={id_: item for id_, item in shipped.questions.items() if not item.since},
    )


def _declared_in(tables: Mapping[str, Any]) -> Assignment:
    def arguments(name: str, table: Mapping[str, Any]) -> dict[str, Any]:
        frozen = {key: tuple(v) if isinstance(v, list) else v for key, v in table.items()}
        return frozen | {"id": name}

    tasks = {name: Task(**arguments(name, table)) for name, table in tables["tasks"].items()}
    questions = {
        name: Question(**arguments(name, table))
        for name, table in tables.get("questions", {}).items()
    }
    notebooks = {task.notebook for task in tasks.values()}
    notebooks |= {question.notebook for question in questions.values()}
    return Assignment(tasks, questions, tuple(sorted(notebooks)))
