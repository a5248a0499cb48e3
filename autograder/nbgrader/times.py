"""Replace nbgrader's parser of times, which drops offsets and unknown zones."""

from datetime import datetime

import nbgrader.apps.api
import nbgrader.coursedir
import nbgrader.utils

from autograder.times import parse_time

_stock_parse = nbgrader.utils.parse_utc


def install() -> None:
    """Have nbgrader read due dates, and Formgrader timestamp.txt, as scenelab does."""
    nbgrader.utils.parse_utc = _parse_due_date
    nbgrader.apps.api.parse_utc = nbgrader.coursedir.parse_utc = _parse_timestamp


def _parse_due_date(time: str | datetime | None) -> datetime | None:
    return parse_time(time) if isinstance(time, str) else _stock_parse(time)


def _parse_timestamp(time: str | datetime | None) -> datetime | None:
    """Another assignment's timestamps are never refused."""
    try:
        return _parse_due_date(time)
    except ValueError:
        return _stock_parse(time)
