"""The people in a sheet from Canvas or Moodle."""

import re
from dataclasses import dataclass

from autograder.lms import canvas, moodle
from autograder.lms.sheets import Table
from autograder.spreadsheets import Rows, tidied
from scenelab.errors import ScenelabError

_MOODLE_EXTENSION = re.compile(r"Extension granted until:\s*(.*?\d:\d\d(?:\s*[AP]M)?)", re.I)


@dataclass
class Listed:
    """Times are text, in the zone and language of whoever downloaded the sheet."""

    id: str
    name: str = ""
    email: str = ""
    login: str = ""  # which is the id of work that comes through nbgrader's exchange
    team: str = ""
    handed_in: str = ""
    extension: str = ""


def people_in(rows: Rows, team_names: set[str]) -> list[Listed]:
    """`team_names` are those of the uploads, by which a translated Group column is found."""
    rows = tidied(rows)
    if groups := Table.under(rows, {"canvas_user_id"}):
        return _from_canvas(groups, "canvas_user_id", "name", "login_id")
    if gradebook := canvas.find_table(rows):
        return _from_canvas(gradebook, "ID", "Student", "SIS Login ID")
    if found := moodle.find_table(rows):
        return _from_moodle(*found, team_names)
    raise ScenelabError(
        "This is not a Canvas gradebook (with columns Student and ID), a Canvas group roster (with "
        "canvas_user_id) or a Moodle grading worksheet (with identifiers like 'Participant 7')."
    )


def _from_canvas(table: Table, id_title: str, name_title: str, login_title: str) -> list[Listed]:
    people = []
    for user, row in canvas.users(table, id_title).items():
        titles = (name_title, "FirstName", "LastName", login_title, "group_name")
        name, first, last, login, team = (table.cell(row, title) for title in titles)
        if name != "Student, Test":  # Canvas's own, for the student view
            name = name or f"{first} {last}".strip()
            people.append(Listed(f"canvas-{user}", name, login=login, team=team))
    return people


def _from_moodle(table: Table, identifier: int, team_names: set[str]) -> list[Listed]:
    name = moodle.name_column(table, identifier)
    team = moodle.group_column(table, (identifier, name), team_names)
    time = table.find("Last modified (submission)")
    if time is None and table.find("Identifier") is None:  # it is translated, and comes first
        columns = moodle.time_columns(table, name)
        time = columns[0] if len(columns) > 1 else None
    people = []
    for row in table.rows:
        extension = _MOODLE_EXTENSION.search(table.cell(row, "Status"))
        person = Listed(moodle.id_of(row[identifier]), row[name])
        person.email = table.cell(row, "Email address")
        person.team = "" if team is None else row[team]
        person.handed_in = "" if time is None else row[time].strip("- ")
        person.extension = extension[1] if extension else ""
        people.append(person)
    return people
