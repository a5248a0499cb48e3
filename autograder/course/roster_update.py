"""`scenelab course roster`: bring roster.csv up to date, and say what it still needs."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from autograder.course.layout import Course
from autograder.course.records import Origin
from autograder.course.roster import ON_TIME, Person, Roster
from autograder.course.scorecard import NOT_SUBMITTED
from autograder.course.scorecards import NO_TIME, read_scorecards
from autograder.course.teams import find_owners, upload_names
from autograder.lms.rosters import Listed, people_in
from autograder.nbgrader.gradebook import enrolled
from autograder.spreadsheets import read_rows
from autograder.times import from_utc, typed_times, zone_named
from scenelab.errors import ScenelabError


def update_roster(course: Course, sheet: Path | None, zone: str | None) -> Iterator[str]:
    """With no sheet, it adds a row for each submission that has none."""
    with course.lock(), course.gradebook() as gradebook:
        roster, uploads = Roster(course), upload_names(course, gradebook)
        before = repr(roster.people)
        if sheet:
            late = course.assignment.settings.late
            listed = people_in(read_rows(sheet), set(uploads.values()))
            yield from _settle_times(listed, sheet, zone or (late.zone if late else ""))
            yield from _take_in(roster, listed, _replaced_times(course, roster, uploads))
        else:
            names, owned = enrolled(gradebook), find_owners(roster.people.values(), uploads).of_work
            taken = {id_.casefold() for id_ in roster.people}
            new = [id_ for id_ in uploads if id_ not in owned and id_.casefold() not in taken]
            if any(id_.startswith("moodle-") for id_ in new):  # which may be a team's number
                yield "For Moodle's students, pass its grading worksheet to this command."
            for id_ in (id_ for id_ in new if not id_.startswith("moodle-")):
                first, last, email = names.get(id_, ("", "", ""))
                roster.people[id_] = Person(id_, f"{first} {last}".strip(), email)
        if repr(roster.people) != before or not roster.file.exists():
            roster.save()
    yield f"{roster.file} lists {len(roster.people)} students."
    yield from _what_is_missing(course, roster)


def _settle_times(people: list[Listed], sheet: Path, zone: str) -> Iterator[str]:
    if not zone and any(listed.handed_in or listed.extension for listed in people):
        yield "The sheet's times are left out. Set `zone` under [late], or pass --zone."
    for listed in people:
        try:
            listed.handed_in = _with_zone(listed.handed_in, zone)
            listed.extension = _with_zone(listed.extension, zone)
        except ValueError as error:
            raise ScenelabError(f"{sheet}, {listed.name}: {error}.") from error


def _replaced_times(
    course: Course, roster: Roster, uploads: Mapping[str, str]
) -> dict[str, datetime]:
    """By person, when the upload came that their present one replaced."""
    return {
        person.id: origin.not_before
        for id_, people in find_owners(roster.people.values(), uploads).of_work.items()
        if (origin := Origin.read_if_whole(course.origin_file(id_))) and origin.not_before
        for person in people
    }


def _take_in(
    roster: Roster, people: list[Listed], replaced: Mapping[str, datetime]
) -> Iterator[str]:
    """The LMS's names, teams and times replace the roster's. The instructor's exceptions stay."""
    ids = {id_.casefold(): id_ for id_ in roster.people}
    for listed in people:
        id_ = ids.get(listed.id) or ids.get(listed.login.casefold()) or listed.id
        person = roster.people.setdefault(id_, Person(id_))
        if person.is_on_time:
            listed.handed_in = ""
        elif (time := roster.handed_in(listed)) and id_ in replaced and time[0] <= replaced[id_]:
            yield f"{id_}: {listed.handed_in} is an earlier upload's time. Is the sheet old?"
            listed.handed_in = ""
        if person.extension and listed.extension not in ("", person.extension):
            yield f"{id_}: your extension stays. The LMS has one until {listed.extension}."
            listed.extension = ""
        if person.handed_in and listed.handed_in not in ("", person.handed_in):
            yield f"{id_}: handed in at {listed.handed_in}, in place of {person.handed_in}."
        for column, cell in asdict(listed).items():
            if cell and column != "id":
                setattr(person, column, cell)
        roster.check(person)


def _with_zone(text: str, zone: str) -> str:
    """The zone's name also keeps a spreadsheet from writing the date in its own way."""
    if not (text and zone):
        return ""
    first, last = typed_times(text, place := zone_named(zone))
    clock = f"{from_utc(first, place):%Y-%m-%d %H:%M:%S}".removesuffix(":00")
    is_exact_only_with_offset = first == last and len(set(typed_times(clock, place))) > 1
    return f"{clock} {f'{from_utc(first, place):%:z}' if is_exact_only_with_offset else zone}"


def _what_is_missing(course: Course, roster: Roster) -> Iterator[str]:
    cards = read_scorecards(course)
    handed_in = [card for card in cards if card.status != NOT_SUBMITTED]
    groups = {
        "Not handed in": [c for c in cards if c.status == NOT_SUBMITTED],
        "Excused": [c for c in cards if c.is_excused],
        "Not on the roster": [c for c in handed_in if roster.people and not c.members],
        "Time needed": [c for c in cards if NO_TIME in c.why_held],
    }
    for title, group in groups.items():
        if group:
            yield f"{title}: {len(group)}"
            yield from (f"  {card.id}: {card.name}" for card in group)
    if any(card.id.startswith("moodle-") for card in groups["Time needed"]):
        yield "A new grading worksheet from Moodle has the times. Pass it to this command."
    if groups["Time needed"]:
        yield f"In {roster.file.name}, type each handed_in, like 2027-03-01 17:30 or {ON_TIME}."
