"""Read a time as it was meant. Times without a zone are in UTC, as the gradebook keeps them."""

import re
from datetime import UTC, datetime, tzinfo

from dateutil import parser, tz

_NUMERIC_DATE = re.compile(r"(?<![\d:])(\d{1,4})([-/.]) ?\d\d?\2 ?\d{1,4}")
_TIME_OF_DAY = re.compile(r"\d:\d\d|\d\s*[ap]\.?m\b", re.IGNORECASE)
_EXAMPLE = "2027-03-01 17:00"


def zone_named(name: str) -> tzinfo:
    # dateutil reads an empty name as this machine's zone, and UTC+1 in its own way.
    zone = tz.gettz(name) if re.fullmatch(r"[A-Za-z][\w/+-]+", name) else None
    if zone is None:
        raise ValueError(f"the zone {name!r} is unknown; write it like Europe/Berlin")
    return zone


def parse_time(text: str, local_zone: str = "UTC") -> datetime:
    """As nbgrader's files and commands give it. `local_zone` explains abbreviations such as PST."""
    clock, name = _split_off_zone(text)
    try:
        time = parser.parse(clock)
    except OverflowError as error:
        raise ValueError(f"{text!r} is not a time") from error
    return to_utc(_in_zone(time, name, tz.gettz(local_zone)) if name else time)


def typed_times(text: str, zone: tzinfo | None) -> tuple[datetime, datetime]:
    """The first and last moment that a person's or an LMS's text can mean.

    They differ only in the hour that the clocks repeat when summer time ends.
    """
    clock, name = _split_off_zone(text)
    time = _wall_clock(clock)
    if not has_time_of_day(clock):
        raise ValueError(f"{text!r} has no time of day; write it like {_EXAMPLE}")
    if name:
        time = _in_zone(time, name, zone)
    elif time.tzinfo is None:
        if zone is None:
            raise ValueError(f"{text!r} has no time zone; write it like {_EXAMPLE} Europe/Berlin")
        time = time.replace(tzinfo=zone)
    if not tz.datetime_exists(time):
        raise ValueError(f"{text!r} does not exist, since the clocks skip that hour")
    readings = [time.replace(fold=fold) for fold in (0, 1)]
    named = [to_utc(each) for each in readings if each.tzname() == name]
    moments = named or [to_utc(each) for each in readings]
    return min(moments), max(moments)


def has_time_of_day(text: str) -> bool:
    return bool(_TIME_OF_DAY.search(text))


def to_utc(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


def from_utc(time: datetime, zone: tzinfo | None) -> datetime:
    return time.replace(tzinfo=UTC).astimezone(zone or UTC)


def now() -> datetime:
    return to_utc(datetime.now(UTC))


def time_text(time: datetime, zone: tzinfo | None) -> str:
    return f"{from_utc(time, zone):%Y-%m-%d %H:%M %Z}"


def _split_off_zone(text: str) -> tuple[str, str]:
    """dateutil knows few names of zones, and reads UTC+1 as west of UTC."""
    text = " ".join(text.removeprefix("\N{BYTE ORDER MARK}").split())
    text = re.sub(r"(?i)\b(UTC|GMT)(?=[+-]\d)", "", text)
    clock, _, name = text.rpartition(" ")
    is_name = clock and re.fullmatch(r"[A-Za-z][\w/+-]+", name) and name.lower() not in ("am", "pm")
    return (clock, name) if is_name else (text, "")


def _in_zone(time: datetime, name: str, local_zone: tzinfo | None) -> datetime:
    for local in (time.replace(tzinfo=local_zone, fold=fold) for fold in (0, 1)):
        if local.tzname() == name:
            return local
    return time.replace(tzinfo=zone_named(name))


def _wall_clock(text: str) -> datetime:
    """In numbers, or with the month's name in any language."""
    problem = ValueError(f"{text!r} is not a date and time; write it like {_EXAMPLE}")
    if not (date := _NUMERIC_DATE.search(text)):
        import dateparser

        options = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        if time := dateparser.parse(text[:100], settings=options):
            return time
        raise problem
    days_first = [False] if len(date[1]) == 4 else [True] if date[2] == "." else [True, False]
    try:
        readings = {parser.parse(text, dayfirst=is_first) for is_first in days_first}
    except ValueError, OverflowError:
        raise problem from None
    if len(readings) > 1:
        raise ValueError(f"{text!r} could be either of two days; write it like {_EXAMPLE}")
    return readings.pop()
