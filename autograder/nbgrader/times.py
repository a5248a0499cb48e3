"""Read a time as it was meant. nbgrader's own parser drops offsets and unknown zones."""

import re
from datetime import UTC, datetime

import nbgrader.apps.api
import nbgrader.coursedir
import nbgrader.utils
from dateutil import parser, tz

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


def parse_time(text: str, local_zone: str = "UTC") -> datetime:
    """In UTC, as the gradebook keeps times. `local_zone` explains abbreviations such as PST."""
    text = text.strip().removeprefix("\N{BYTE ORDER MARK}")
    # A zone is taken off first, since dateutil knows few names and reads UTC+1 as west of UTC.
    text = re.sub(r"(?i)\b(UTC|GMT)(?=[+-]\d)", "", text)
    clock, _, name = text.rpartition(" ")
    is_name = clock and re.fullmatch(r"[A-Za-z][\w/+-]+", name) and name.lower() not in ("am", "pm")
    try:
        time = parser.parse(clock if is_name else text)
    except OverflowError as error:
        raise ValueError(f"{text!r} is not a time") from error
    if is_name:
        local = time.replace(tzinfo=tz.gettz(local_zone))
        time = local if local.tzname() == name else time.replace(tzinfo=tz.gettz(name))
        if time.tzinfo is None:
            raise ValueError(f"the zone {name!r} is unknown; write it like +01:00 or Europe/Berlin")
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
