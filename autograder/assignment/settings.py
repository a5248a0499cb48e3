"""A course's settings for one assignment, NAME.toml: what is assigned, points, marks and limits."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, tzinfo
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from autograder.times import typed_times, zone_named
from scenelab.assignment import CHECK_SECONDS, MEMORY_MB
from scenelab.datasets import SCENE_SETS
from scenelab.errors import ScenelabError, unknown_name

Share = Annotated[float, Field(ge=0, le=1)]
Percent = Annotated[float, Field(ge=0, le=100)]
Positive = Annotated[float, Field(gt=0, le=1e7)]

BONUS_SPAN = 0.05  # of accuracy, over which a task's extra points are earned


def _spelled_as_known(data: str) -> str:
    return data.lower() if data.lower() in SCENE_SETS else data


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _keys_are_known(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                is_misplaced = cls in (Limits, Late) and key in Settings.model_fields
                raise ValueError(
                    f"Move {key!r} to the top of the file, above the first [table]."
                    if is_misplaced
                    else unknown_name("key", key, cls.model_fields)
                )
        return values


class PassMark(Table):
    """Accuracy points rise in a line from none at `zero` to all at `full`."""

    zero: Share
    full: Share
    implausible: Share = 1.0  # above this, points are withheld until an instructor has looked
    # Left out of a dump while unset, since the dump is part of the versions that courses store.
    bonus_from: Share | None = Field(default=None, exclude_if=lambda value: value is None)

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if not self.zero < self.full <= self.implausible:
            raise ValueError("The marks must rise: zero < full <= implausible.")
        if self.bonus_from is not None and self.bonus_from < self.full:
            raise ValueError("The marks must rise: full <= bonus_from.")
        return self

    def credit(self, accuracy: float) -> float:
        return min(1.0, max(0.0, (accuracy - self.zero) / (self.full - self.zero)))

    def extra_credit(self, accuracy: float) -> float:
        """The share of a task's extra points, which rises in a line from `bonus_from`."""
        if self.bonus_from is None:
            return 0.0
        return min(1.0, max(0.0, (accuracy - self.bonus_from) / BONUS_SPAN))


class Limits(Table):
    """What one task may use."""

    memory_mb: Annotated[int, Field(ge=512)] = MEMORY_MB
    processes: Annotated[int, Field(ge=4)] = 128
    disk_mb: Annotated[int, Field(ge=64)] = 1024
    output_mb: Positive = 32
    check_seconds: Positive = CHECK_SECONDS  # for all of a task's behaviour checks together
    accuracy_seconds: dict[str, Positive] = {}  # by task, in place of what it declares


def _as_text(value: Any) -> Any:
    """TOML has dates of its own, which need no quotes."""
    return value.isoformat() if isinstance(value, date) else value


class Late(Table):
    """When the work is due, and what lateness costs."""

    due: Annotated[str, BeforeValidator(_as_text)]
    zone: str  # of `due`, of the days that are counted, and of the roster's times
    grace_minutes: Annotated[float, Field(ge=0, le=1e6)] = 0
    percent: Percent | None = None  # for each day or hour; without it, nbgrader's plugin decides
    per: Literal["day", "hour"] = "day"
    cap_percent: Percent = 100
    percent_of: Literal["maximum", "earned"] = "maximum"

    @model_validator(mode="after")
    def _is_one_moment(self) -> Self:
        if len(set(typed_times(self.due, self.time_zone))) > 1:
            raise ValueError(f"The clocks show {self.due} twice. Add its offset, such as +01:00.")
        return self

    @cached_property
    def time_zone(self) -> tzinfo:
        return zone_named(self.zone)

    @cached_property
    def due_time(self) -> datetime:
        return typed_times(self.due, self.time_zone)[0]


class Settings(Table):
    format: Literal[1, 2] = 2  # at 1, the course has no copy of the assignment's content yet
    data: Annotated[str, Field(min_length=1), AfterValidator(_spelled_as_known)] = "scenes"
    notebooks: Annotated[list[str], Field(min_length=1)] | None = None  # by default, all
    skip: list[str] = []
    bonus: list[str] = []
    require_sandbox: bool = True
    points: dict[str, Annotated[float, Field(ge=0, le=1e4)]] = {}
    limits: Limits = Limits()
    late: Late | None = None
    pass_marks: dict[str, dict[str, PassMark]] = {}  # by data set, then by task


def read_settings(file: Path) -> Settings:
    with naming_mistakes_in(file):
        if not (table := parse_toml(file.read_bytes())):
            raise ValueError("It is empty.")
        return Settings.model_validate(table)


def parse_toml(content: bytes) -> dict[str, Any]:
    return tomllib.loads(content.decode("utf-8-sig"))


@contextmanager
def naming_mistakes_in(file: Path | str) -> Iterator[None]:
    """Turn whatever goes wrong in reading a TOML file into a message about that file."""
    try:
        yield
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise ScenelabError(f"Cannot read {file} as UTF-8 TOML: {error}") from error
    except ValidationError as error:
        lines = [f"{file} has a mistake."]
        for problem in error.errors():
            key = ".".join(map(str, problem["loc"]))
            text = problem["msg"].removeprefix("Value error, ")
            lines.append(f"  {key}: {text}" if key else f"  {text}")
        raise ScenelabError("\n".join(lines)) from error
    except ValueError as error:
        raise ScenelabError(f"{file} has a mistake. {error}") from error
