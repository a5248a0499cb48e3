"""The course file, scenelab.toml: points, pass marks, limits, data and notebooks."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from autograder.files import AUTOGRADER
from scenelab.checking.conditions import CHECK_SECONDS, MEMORY_MB
from scenelab.datasets import SCENE_SETS
from scenelab.errors import ScenelabError
from scenelab.tasks import NOTEBOOKS, QUESTIONS, TASKS, Question, Task, tasks_in, unknown_name

SHIPPED_PASS_MARKS = AUTOGRADER / "pass_marks.toml"

Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0, le=1e7)]


def _require_known(kind: str, names: Any, choices: Any) -> None:
    for name in names:
        if name not in choices:
            raise ValueError(unknown_name(kind, name, choices))


def _spelled_as_known(data: str) -> str:
    return data.lower() if data.lower() in SCENE_SETS else data


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _keys_are_known(cls, values: Any) -> Any:
        if isinstance(values, dict):
            _require_known("key", values, cls.model_fields)
        return values


class PassMark(_Table):
    """Accuracy points rise in a line from none at `zero` to all at `full`."""

    zero: Share
    full: Share
    implausible: Share = 1.0  # above this, points are withheld until an instructor has looked

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if not self.zero < self.full <= self.implausible:
            raise ValueError("The marks must rise: zero < full <= implausible.")
        return self

    def credit(self, accuracy: float) -> float:
        return min(1.0, max(0.0, (accuracy - self.zero) / (self.full - self.zero)))


class Limits(_Table):
    """What one task may use."""

    memory_mb: Annotated[int, Field(ge=512)] = MEMORY_MB
    processes: Annotated[int, Field(ge=4)] = 128
    disk_mb: Annotated[int, Field(ge=64)] = 1024
    output_mb: Positive = 32
    check_seconds: Positive = CHECK_SECONDS  # for all of a task's behaviour checks together
    accuracy_seconds: dict[str, Positive] = {}  # by task, in place of the task table's

    @model_validator(mode="after")
    def _tasks_are_known(self) -> Self:
        _require_known("task", self.accuracy_seconds, TASKS)
        return self


class Settings(_Table):
    format: Literal[1] = 1
    data: Annotated[str, Field(min_length=1), AfterValidator(_spelled_as_known)] = "scenes"
    notebooks: Annotated[list[str], Field(min_length=1)] = list(NOTEBOOKS)
    require_sandbox: bool = True
    points: dict[str, Annotated[float, Field(ge=0, le=1e4)]] = {}
    limits: Limits = Limits()
    pass_marks: dict[str, dict[str, PassMark]] = {}  # by data set, then by task

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        _require_known("notebook", self.notebooks, NOTEBOOKS)
        _require_known("task or question under [points] called", self.points, TASKS | QUESTIONS)
        for marks in self.pass_marks.values():
            _require_known("task under [pass_marks] called", marks, TASKS)
        return self

    @property
    def tasks(self) -> list[Task]:
        return tasks_in(self.notebooks)

    @property
    def graded(self) -> dict[str, Task | Question]:
        """The assigned tasks and questions, notebook by notebook."""
        items: list[Task | Question] = [*TASKS.values(), *QUESTIONS.values()]
        items.sort(key=lambda item: item.notebook)
        return {item.id: item for item in items if item.notebook in self.notebooks}

    @property
    def required_points(self) -> float:
        return sum(self.points_for(name) for name, item in self.graded.items() if not item.bonus)

    def data_for(self, task: Task) -> str:
        return task.data or self.data

    def points_for(self, name: str) -> float:
        default = TASKS[name].points if name in TASKS else QUESTIONS[name].points
        return float(self.points.get(name, default))

    def pass_mark(self, task: Task) -> PassMark | None:
        """The course's own, or else the shipped one."""
        data = self.data_for(task)
        return (_shipped().pass_marks.get(data, {}) | self.pass_marks.get(data, {})).get(task.id)


@cache
def _shipped() -> Settings:
    return read_settings(SHIPPED_PASS_MARKS)


def read_settings(file: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise ScenelabError(f"Cannot read {file} as UTF-8 TOML: {error}") from error
    except ValidationError as error:
        lines = [f"{file} has a mistake."]
        for problem in error.errors():
            key = ".".join(map(str, problem["loc"]))
            lines.append(
                f"  {key + ': ' if key else ''}{problem['msg'].removeprefix('Value error, ')}"
            )
        raise ScenelabError("\n".join(lines)) from error
