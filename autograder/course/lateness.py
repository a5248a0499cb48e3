"""When a submission came in, and what that costs. An unknown time is never guessed."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from autograder.assignment.settings import Late
from autograder.course.layout import Course
from autograder.course.records import DamagedRecord, Origin
from autograder.course.roster import Days, Extension, Person, Roster
from autograder.course.scheme import Scheme
from autograder.nbgrader.configuration import late_plugin
from autograder.submissions.submission import plain_file
from autograder.times import from_utc, parse_time, time_text, to_utc
from scenelab.errors import ScenelabError

_DAY, _MOMENT, _FOR_EVER = timedelta(days=1), timedelta(seconds=1), timedelta(days=3650)

Marks = Mapping[str, float | None]


def stated_time(course: Course, student: str) -> datetime | None:
    """What the exchange or the instructor wrote in timestamp.txt."""
    if not (file := plain_file(course.folder("submitted", student), "timestamp.txt")):
        return None
    try:
        text = file.read_text("utf-8-sig").strip()
        if not re.match(r"\d{4}-\d\d?-", text):  # 01/02/2027 could be either of two days
            raise ValueError("write it like 2027-03-01 17:00 +01:00")
        return parse_time(text, course.config.get("Exchange", {}).get("timezone", "UTC"))
    except (ValueError, OSError) as error:
        raise DamagedRecord(f"{file} holds no date and time: {error}.") from error


@dataclass(frozen=True)
class Arrival:
    """The work came in between two times, which are equal where it is known."""

    due: datetime  # for this student
    earliest: datetime
    latest: datetime


class LatePolicy:
    """The settings' [late]. Where that sets no penalty, nbgrader's plugin does."""

    def __init__(self, course: Course, scheme: Scheme, roster: Roster) -> None:
        self._course, self._scheme, self._roster = course, scheme, roster
        self._late = course.assignment.settings.late
        self._grace = timedelta(minutes=self._late.grace_minutes if self._late else 0)

    def arrival(
        self,
        stated: datetime | None,
        origin: Origin | None,
        people: Sequence[Person],
        extension: timedelta | None,
    ) -> Arrival | None:
        """None without a due date. `stated` and `extension` are nbgrader's; the roster's win."""
        if (due := self._scheme.due) is None:
            return None
        extensions = list(filter(None, map(self._roster.extension, people)))
        own_due = max((self._extended(due, e) for e in extensions), default=None)
        own_due = own_due or due + (extension or timedelta())
        if any(person.is_on_time for person in people):
            return Arrival(own_due, own_due, own_due)
        if times := list(filter(None, map(self._roster.handed_in, people))):
            return Arrival(own_due, *max(times))
        if stated:
            return Arrival(own_due, stated, stated)
        earliest = due - _FOR_EVER
        if origin:
            earliest = max(
                origin.not_before or earliest, due + _MOMENT if origin.late else earliest
            )
        return Arrival(own_due, earliest, due + _FOR_EVER if self._is_open(origin) else earliest)

    def _is_open(self, origin: Origin | None) -> bool:
        """Whether work without a time may have come at any time since."""
        if origin and (origin.collected or origin.on_time):
            return not origin.on_time
        # Under nbgrader's own rules, work without a time is on time. That stands for what was
        # put in submitted/ by hand, and for the grades that an earlier scenelab gave.
        return self._late is not None

    def _extended(self, due: datetime, extension: Extension) -> datetime:
        if isinstance(extension, Days):
            return to_utc(from_utc(due, self._course.zone) + extension * _DAY)
        return max(due, extension) if isinstance(extension, datetime) else due + extension

    def is_in_doubt(self, student: str, arrival: Arrival | None, marks: Marks) -> bool:
        """Whether the penalty depends on a time that is not known."""
        if arrival is None or arrival.earliest == arrival.latest:
            return False
        known = {name: self._scheme.points[name] if m is None else m for name, m in marks.items()}
        least, most = (
            sum(self._penalties(student, known, arrival.due, time).values())
            for time in (arrival.earliest, arrival.latest)
        )
        return not math.isclose(least, most)

    def penalties(self, student: str, arrival: Arrival | None, marks: Marks) -> dict[str, float]:
        """By notebook, as nbgrader stores them."""
        return self._penalties(student, marks, arrival.due, arrival.earliest) if arrival else {}

    def account(self, arrival: Arrival | None) -> str:
        """In words for the student. Empty unless the work is certainly late."""
        if arrival is None or arrival.earliest <= arrival.due + self._grace:
            return ""
        due, came = (time_text(t, self._course.zone) for t in (arrival.due, arrival.earliest))
        is_known = arrival.earliest == arrival.latest > arrival.due + _MOMENT
        text = f"It was due at {due}, and came {f'at {came}' if is_known else 'later'}."
        if (late := self._late) and late.percent:
            percent = _percent(late, arrival.due, arrival.earliest)
            base = "the points earned" if late.percent_of == "earned" else "the maximum"
            text += (
                f" At {late.percent:g}% for each {late.per} begun, that is {percent:g}% of {base}"
            )
            text += ", which is the cap." if percent == late.cap_percent else "."
        return text

    def _penalties(
        self, student: str, marks: Marks, due: datetime, time: datetime
    ) -> dict[str, float]:
        if time <= due + self._grace:
            return {}
        scores: dict[str, float] = defaultdict(float)
        for name, mark in marks.items():
            scores[self._scheme.notebook_of[name]] += mark or 0
        if not (late := self._late) or late.percent is None:
            return self._by_plugin(student, scores, (time - due).total_seconds())
        earned = sum(scores.values())
        maximum = sum(self._scheme.points[n] for n in marks if n not in self._scheme.bonus)
        base = earned if late.percent_of == "earned" else maximum
        share = min(1, base * _percent(late, due, time) / 100 / earned) if earned > 0 else 0
        return {name: share * score for name, score in scores.items()}

    @cached_property
    def _plugin(self) -> Any:
        return late_plugin(self._course.config)

    def _by_plugin(
        self, student: str, scores: dict[str, float], seconds: float
    ) -> dict[str, float]:
        """As in nbgrader, the plugin judges each notebook's score by itself."""
        penalties = {}
        try:
            for name, score in scores.items():
                asked = self._plugin.late_submission_penalty(student, score, seconds) or 0
                penalties[name] = max(0, min(score, asked))
        except Exception as error:
            raise ScenelabError(
                f"The late plugin in nbgrader_config.py failed: {error!r}"
            ) from error
        return penalties


def _percent(late: Late, due: datetime, time: datetime) -> float:
    """An hour is always 60 minutes. A day ends at the due date's time of day."""
    if late.per == "hour":
        begun = math.ceil((time - due) / timedelta(hours=1))
    else:
        local = from_utc(due, late.time_zone)
        near = (time - due).days
        begun = next(n for n in range(max(1, near), near + 3) if time <= to_utc(local + n * _DAY))
    return min(late.cap_percent, begun * (late.percent or 0))
