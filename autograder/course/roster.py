"""roster.csv: who takes the assignment, in which team, and with what exceptions."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from difflib import get_close_matches

from autograder.course.layout import Course
from autograder.lms.rosters import Listed
from autograder.lms.sheets import folded
from autograder.spreadsheets import read_rows, tidied, without_guard, write_rows
from autograder.times import from_utc, has_time_of_day, typed_times
from scenelab.errors import ScenelabError, unknown_name

ON_TIME = "on time"
COLUMNS = ("id", "name", "email", "login", "team", "handed_in", "extension", "excused")
_YES, _NO = {"yes", "y", "x", "true", "1", "ex", "excused"}, {"", "no", "n", "false", "0"}
_LENGTH = re.compile(r"\+?(\d{1,4}(?:[.,]\d\d?)?) ?(w|weeks?|d|days?|h|hrs?|hours?|min|minutes?)")


class Days(float):
    """On the calendar, so that they keep the time of day when the clocks change."""


Extension = Days | timedelta | datetime


@dataclass
class Person(Listed):
    """A row, as it is typed."""

    excused: str = ""
    others: dict[str, str] = field(default_factory=dict)  # the instructor's own columns

    @property
    def is_excused(self) -> bool:
        return folded(self.excused) in _YES

    @property
    def is_on_time(self) -> bool:
        return _is_on_time(self.handed_in)


class Roster:
    """A course that has no such file has an empty roster."""

    def __init__(self, course: Course) -> None:
        self.file, self._late = course.own_path("roster.csv"), course.assignment.settings.late
        self._zone = self._late.time_zone if self._late else None
        self.people: dict[str, Person] = {}
        if self.file.exists():
            self._read()

    def handed_in(self, person: Listed) -> tuple[datetime, datetime] | None:
        """The first and last moment that the row can mean, if it gives a time."""
        if not person.handed_in or _is_on_time(person.handed_in):
            return None
        return typed_times(person.handed_in, self._zone)

    def times_of(self, people: Iterable[Person]) -> list[datetime]:
        """The earliest reading of each time of handing in that their rows give."""
        return [time[0] for time in map(self.handed_in, people) if time]

    def extension(self, person: Person) -> Extension | None:
        """A length of time, or a new due date. A day by itself gets the due date's time of day."""
        if not (text := person.extension) or text == "0":
            return None
        if length := _LENGTH.fullmatch(folded(text)):
            count, unit = float(length[1].replace(",", ".")), length[2][0]
            if unit in "wd":
                return Days(count * (7 if unit == "w" else 1))
            return timedelta(hours=count) if unit == "h" else timedelta(minutes=count)
        if not re.search(r"\d\d.*\d\d", text):
            raise ValueError(f"write {text!r} like 2 days, 12 hours or 2027-03-04 17:00")
        if self._late and not has_time_of_day(text):
            text += f" {from_utc(self._late.due_time, self._zone):%H:%M:%S}"
        due = typed_times(text, self._zone)[1]
        if self._late and due < self._late.due_time:
            raise ValueError(f"{person.extension!r} is before the due date, {self._late.due}")
        return due

    def forget_times(self, people: Iterable[Person]) -> bool:
        """Returns whether there were any."""
        timed = [person for person in people if person.handed_in]
        for person in timed:
            person.handed_in = ""
        if timed:
            self.save()
        return bool(timed)

    def save(self) -> None:
        others = list(dict.fromkeys(t for person in self.people.values() for t in person.others))
        rows = (
            [*(getattr(person, name) for name in COLUMNS), *map(person.others.get, others)]
            for person in self.people.values()
        )
        write_rows(self.file, [[*COLUMNS, *others], *rows])

    def _read(self) -> None:
        rows = [[without_guard(cell) for cell in row] for row in tidied(read_rows(self.file))]
        headers = (i for i, row in enumerate(rows) if "id" in map(_column_of, row))
        if (top := next(headers, None)) is None:
            raise ScenelabError(f"{self.file} has no column called id.")
        width = max(map(len, rows[top:]))
        header = self._titles(rows[top] + [""] * (width - len(rows[top])))
        seen: set[str] = set()
        for row in rows[top + 1 :]:
            cells = dict(zip(header, row, strict=False))
            known = {name: cells.pop(name, "") for name in COLUMNS}
            others = {title: cell for title, cell in cells.items() if cell or title in rows[top]}
            person = Person(**known, others=others)
            if not person.id or person.id.casefold() in seen:
                raise ScenelabError(
                    f"{self.file}: this row's id is missing or repeated: {', '.join(row)[:100]}"
                )
            self.check(person)
            seen.add(person.id.casefold())
            self.people[person.id] = person

    def _titles(self, header: list[str]) -> list[str]:
        titles = [_column_of(title) or f"column {i}" for i, title in enumerate(header, 1)]
        for title in titles:
            if titles.count(title) > 1:
                raise ScenelabError(f"{self.file} has two columns called {title}.")
            if meant := _misspelt(title, [name for name in COLUMNS[-3:] if name not in titles]):
                raise ScenelabError(f"{self.file}: {unknown_name('column', title, [meant])}")
        return titles

    def check(self, person: Person) -> None:
        for column, read in (("handed_in", self.handed_in), ("extension", self.extension)):
            try:
                read(person)
            except ValueError as error:
                raise ScenelabError(f"{self.file}, {column} of {person.id}: {error}.") from error
        if folded(person.excused) not in _YES | _NO:
            raise ScenelabError(
                f"{self.file}, excused of {person.id}: write yes or nothing, "
                f"not {person.excused!r}. Put a reason in a column of your own."
            )


def _is_on_time(text: str) -> bool:
    return re.sub(r"[_-]", " ", folded(text)) == ON_TIME


def _column_of(title: str) -> str:
    """Ours, however it is spelt, or else the title as it is."""
    letters = re.sub(r"[\W_]", "", folded(title))
    return next((name for name in COLUMNS if name.replace("_", "") == letters), title)


def _misspelt(title: str, missing: Collection[str]) -> str:
    """An exception under such a title would silently not be made."""
    return next(iter(get_close_matches(folded(title), missing, 1, 0.75)), "")
