"""When a submission came in, and what nbgrader's late plugin takes off for that."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from autograder.course.layout import Course
from autograder.course.records import DamagedRecord, Origin
from autograder.course.scheme import Scheme
from autograder.nbgrader.configuration import late_plugin
from autograder.nbgrader.times import parse_time
from autograder.submissions.submission import plain_file
from scenelab.errors import ScenelabError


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


def seconds_late(
    stated: datetime | None,
    origin: Origin | None,
    due: datetime | None,
    extension: timedelta | None,
) -> float:
    if due is None:
        return 0
    time = stated
    if time is None and origin:
        just_late = due + timedelta(seconds=1)  # Canvas says late, but not by how much
        time = max(origin.not_before or due, just_late if origin.late else due)
    return max(0, ((time or due) - due - (extension or timedelta())).total_seconds())


class Penalties:
    """As in nbgrader, the plugin judges each notebook's score by itself."""

    def __init__(self, course: Course, scheme: Scheme) -> None:
        self._course, self._scheme = course, scheme

    @cached_property
    def _plugin(self) -> Any:
        return late_plugin(self._course.config)

    def by_notebook(
        self, student: str, marks: Mapping[str, float | None], seconds: float
    ) -> dict[str, float]:
        scores: dict[str, float] = defaultdict(float)
        for name, mark in marks.items() if seconds else ():
            scores[self._scheme.notebook_of[name]] += mark or 0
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
