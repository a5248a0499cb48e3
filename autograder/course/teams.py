"""Whose work each submission is, by the roster: one student's, or a team's."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from autograder.course.enrolment import removed_among
from autograder.course.layout import Course
from autograder.course.records import Origin
from autograder.course.roster import Person, Roster
from autograder.course.scorecard import Scorecard
from autograder.lms.moodle import may_be, name_words
from autograder.nbgrader.gradebook import enrolled


@dataclass
class Owners:
    of_work: dict[str, list[Person]] = field(default_factory=dict)  # by the submission's id
    without_work: list[Person] = field(default_factory=list)
    in_doubt: dict[str, list[str]] = field(default_factory=dict)  # submissions, by person's id


def upload_names(course: Course, gradebook: Any) -> dict[str, str]:
    """For each submission, the name that it came under, where it has one."""
    students = {*course.students(), *course.recorded_students()}
    students -= {*removed_among(course, gradebook, students)}
    origins = {id_: Origin.read_if_whole(course.origin_file(id_)) for id_ in sorted(students)}
    return {id_: origin.name if origin else "" for id_, origin in origins.items()}


def named_work(course: Course, gradebook: Any) -> dict[str, Scorecard]:
    """For each submission, a scorecard that has no marks yet, and says whose it is."""
    uploads, names = upload_names(course, gradebook), enrolled(gradebook)
    owners = find_owners(Roster(course).people.values(), uploads)
    cards = {id_: Scorecard(id_, *names.get(id_, ("", "", ""))) for id_ in uploads}
    for id_, card in cards.items():
        card.assign_to(owners.of_work.get(id_, []))
    return cards


def find_owners(people: Iterable[Person], uploads: Mapping[str, str]) -> Owners:
    """A person gets their own work; or else that under their team's name, or a teammate's."""
    people = list(people)
    teams = {_key(person.team) for person in people} - {""}
    of_team: dict[str, set[str]] = defaultdict(set)
    personal = {}
    for id_, name in uploads.items():
        if (team := _key(name or id_)) in teams:
            of_team[team].add(id_)
        else:
            personal[id_.casefold()] = id_
    own = {person.id: _own_work(person, personal, uploads) for person in people}
    of_teammates: dict[str, set[str]] = defaultdict(set)
    for person in (person for person in people if _key(person.team)):
        of_teammates[_key(person.team)] |= own[person.id]

    owners = Owners()
    for person in people:
        found = own[person.id] or of_team[_key(person.team)] or of_teammates[_key(person.team)]
        if len(found) == 1:
            owners.of_work.setdefault(min(found), []).append(person)
        else:
            owners.without_work.append(person)
        if len(found) > 1:
            owners.in_doubt[person.id] = sorted(found)
    return owners


def _own_work(person: Person, personal: Mapping[str, str], uploads: Mapping[str, str]) -> set[str]:
    """Moodle numbers teams as it numbers people, so for a team's member the name must fit too."""
    ids = (person.id.casefold(), person.login.casefold())
    found = {personal[id_] for id_ in ids if id_ in personal}
    if person.team and person.id.startswith("moodle-"):
        return {id_ for id_ in found if may_be(uploads[id_], person.name)}
    return found


def _key(name: str) -> str:
    """What is left of a team's name in any LMS's file names."""
    return "".join(name_words(name))
