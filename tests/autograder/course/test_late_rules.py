"""The late rules, across time zones and changes of the clocks."""

from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.assignment.settings import Late, Settings, read_settings
from autograder.course.lateness import LatePolicy
from autograder.course.records import Origin
from autograder.course.roster import Person, Roster
from autograder.course.scheme import Scheme
from autograder.times import typed_times, zone_named
from scenelab.errors import ScenelabError

BERLIN, NEW_YORK, SYDNEY = "Europe/Berlin", "America/New_York", "Australia/Sydney"
POINTS = {"a": 60.0, "b": 40.0, "extra": 10.0}
FULL = {"a": 60.0, "b": 40.0}


@pytest.fixture(scope="module")
def penalty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("no roster")

    def of(due, zone, handed_in, extension="", marks=FULL, origin=None, **rules):
        """None if the time must be asked for."""
        late = Late(due=due, zone=zone, **{"percent": 10} | rules)
        assignment = SimpleNamespace(settings=Settings(late=late))
        course = SimpleNamespace(
            assignment=assignment, zone=late.time_zone, own_path=folder.joinpath
        )
        scheme = Scheme("", late.due_time, [], POINTS, {n: n for n in POINTS}, [], {"extra"})
        policy = LatePolicy(course, scheme, Roster(course))
        arrival = policy.arrival(
            None, origin, [Person("a", handed_in=handed_in, extension=extension)], None
        )
        if policy.is_in_doubt("a", arrival, marks):
            return None
        return round(sum(policy.penalties("a", arrival, marks).values()), 6)

    return of


@pytest.mark.parametrize(
    ("due", "zone", "handed_in", "lost"),
    [
        ("2027-03-01 17:00", BERLIN, "2027-03-01 17:00", 0),
        ("2027-03-01 17:00", BERLIN, "2027-03-01 17:00:01", 10),
        ("2027-03-01 17:00", BERLIN, "2027-03-01 11:00 America/New_York", 0),
        ("2027-03-01 17:00", BERLIN, "2027-03-01 16:01 UTC", 10),
        ("2027-03-01 17:00", BERLIN, "2027-03-02 01:00 +09:00", 0),
        ("2027-03-01 17:00", "Asia/Kolkata", "2027-03-02 11:31 UTC", 20),
        # Summer time begins: the first day has 23 hours.
        ("2027-03-27 17:00", BERLIN, "2027-03-28 17:00", 10),
        ("2027-03-27 17:00", BERLIN, "2027-03-28 17:30", 20),
        ("2027-03-13 23:59", NEW_YORK, "2027-03-15 04:00 UTC", 20),
        # It ends: the first day has 25.
        ("2027-10-30 17:00", BERLIN, "2027-10-31 17:00", 10),
        ("2027-04-03 17:00", SYDNEY, "2027-04-04 16:59", 10),
        ("2027-04-03 17:00", SYDNEY, "2027-04-04 17:01", 20),
        ("2027-03-01 17:00", BERLIN, "2028-03-01 17:00", 100),
        ("2027-03-01 17:00", BERLIN, "On time", 0),
    ],
)
def test_a_day_ends_at_the_due_dates_time_of_day(penalty, due, zone, handed_in, lost):
    assert penalty(due, zone, handed_in) == lost


def test_an_hour_is_sixty_minutes_whatever_the_clocks_do(penalty):
    assert penalty("2027-03-28 01:30", BERLIN, "2027-03-28 03:15", per="hour") == 10
    assert penalty("2027-10-31 01:30", BERLIN, "2027-10-31 03:15", per="hour") == 30
    assert penalty("2027-10-31 01:30", BERLIN, "2027-10-31 02:15", per="hour") is None
    assert penalty("2027-10-31 01:30", BERLIN, "2027-10-31 02:15 CET", per="hour") == 20
    assert penalty("2027-10-31 01:30", BERLIN, "2027-10-31 02:15") == 10  # either way


def test_grace_cap_base_and_extensions(penalty):
    def lost(time, *more, **rules):
        return penalty("2027-03-27 17:00", BERLIN, f"2027-03-{time}", *more, **rules)

    assert [lost(time, grace_minutes=15) for time in ("27 17:15", "27 17:16")] == [0, 10]
    assert lost("31 18:00", cap_percent=25) == 25
    half = {"a": 30, "b": 10, "extra": 10}
    assert (lost("28 12:00", "", half), lost("28 12:00", "", half, percent_of="earned")) == (10, 5)
    assert lost("31 12:00", "", {"a": 7, "b": 0}) == 7  # never more than was earned
    for extension in ("2 days", "2d", "47 hours", "2027-03-29", "29 March 2027 17:00"):
        assert [lost(time, extension) for time in ("29 17:00", "29 17:01")] == [0, 10], extension


def test_an_unknown_time_is_asked_for_only_where_it_matters(penalty):
    def lost(order, late, *more, **rules):
        origin = Origin(assignment="", name="", upload="", order=order, late=late)
        return penalty("2027-03-01 17:00", BERLIN, "", *more, origin=origin, **rules)

    assert lost(0, False) is None  # Moodle's download, or a folder
    assert lost(501, False) == 0  # Canvas's
    assert lost(501, True) is None
    assert lost(501, True, cap_percent=10) == 10
    assert lost(501, True, cap_percent=10, grace_minutes=5) is None
    assert lost(501, True, "1 day", cap_percent=10) is None
    assert lost(0, False, "", {"a": 0}) == 0


@given(
    st.sampled_from([BERLIN, NEW_YORK, SYDNEY, "Australia/Lord_Howe", "UTC"]),
    st.dates(datetime(2027, 3, 1).date(), datetime(2027, 11, 15).date()),
    st.lists(st.integers(-3000, 20_000), min_size=2, max_size=2),
    st.sampled_from(["day", "hour"]),
)
def test_later_is_never_cheaper(penalty, zone, day, minutes, per):
    due = typed_times(f"{day} 17:00", zone_named(zone))[0]
    times = (f"{due + timedelta(minutes=m)} UTC" for m in sorted(minutes))
    first, second = (penalty(f"{day} 17:00", zone, time, per=per) for time in times)
    assert 0 <= first <= second <= 100 and (first > 0) == (min(minutes) > 0)


@pytest.mark.parametrize(
    "text",
    [
        *("2027-03-14 17:00", "2027/03/14 5:00 pm", "14.03.2027 17:00", "14/03/27 17:00"),
        *("3/14/2027 5:00:00 PM", "Sunday, 14 March 2027, 5:00 PM", "Mar 14, 2027 at 5pm"),
        *("Sonntag, 14. März 2027, 17:00", "dimanche 14 mars 2027, 17:00", "2027-03-14T16:00:00Z"),
        *("2027年 03月 14日(日曜日) 17:00", "2027-03-14 17:00 CET", "2027-03-14 17:00 UTC+1"),
    ],
)
def test_times_as_people_and_lmss_write_them(text):
    assert set(typed_times(text, zone_named(BERLIN))) == {datetime(2027, 3, 14, 16)}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('due = "2027-03-01 17:00"', "zone: Field required"),
        ('due = "2027-03-01 17:00"\nzone = "Berlin"', "zone 'Berlin' is unknown"),
        ('due = 2027-03-01\nzone = "UTC"', "no time of day"),
        ('due = "1/3/2027 17:00"\nzone = "UTC"', "either of two days"),
        ('due = "2027-03-28 02:30"\nzone = "Europe/Berlin"', "clocks skip that hour"),
        ('due = 2027-10-31T02:30:00\nzone = "Europe/Berlin"', "twice"),
    ],
)
def test_a_doubtful_due_date_is_refused(tmp_path, lines, message):
    (file := tmp_path / "a.toml").write_text(f"[late]\n{lines}\n")
    with pytest.raises(ScenelabError, match=message):
        read_settings(file)
