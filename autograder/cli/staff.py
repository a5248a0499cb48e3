"""The `scenelab course` commands for marking, appeals, exceptions and copying."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli.shared import in_course, say
from scenelab.errors import ScenelabError, unknown_name

if TYPE_CHECKING:
    from autograder.course.layout import Course


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="Default: one of the assignment's own.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@click.option("--new-token", is_flag=True, help="Shut out everyone who has an earlier link.")
@in_course
def mark(own: Course, port: int | None, no_browser: bool, new_token: bool) -> None:
    """Mark the written answers, and override the grader, in your browser."""
    import threading
    import webbrowser

    from autograder.course.address import Address, marking_address, opening_page
    from autograder.webapp.server import serve

    def announce(address: Address) -> None:
        click.echo(f"Mark at {address.link}")
        click.echo("Whoever has this link can change marks. Press Ctrl+C to stop.")
        if not no_browser:  # in a thread, since some browsers return only when they are closed
            page = opening_page(address).as_uri()
            threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()

    address = marking_address(own, new_token=new_token)
    serve(own, address if port is None else address._replace(port=port), announce)


@click.command()
@click.argument("student")
@click.argument("task")
@in_course
def explain(own: Course, student: str, task: str) -> None:
    """Run a STUDENT's TASK again, and show every check with its values and output."""
    from autograder.course import explain as explaining

    (found,) = own.assignment.find_tasks([task])
    say(explaining.explain(own, _submission_of(own, student), found))


@click.command()
@click.argument("student", required=False)
@in_course
def history(own: Course, student: str | None) -> None:
    """List every change of a mark: when, by whom, from what, to what and why."""
    from autograder.course import history as marks
    from autograder.course.scheme import read_scheme

    students = [_submission_of(own, student)] if student else None
    with own.gradebook() as gradebook:
        lines = list(marks.history(gradebook, read_scheme(own, gradebook).id, students, own.zone))
    say(map(str, lines) if lines else ["There are no marks yet."])


def _submission_of(own: Course, word: str) -> str:
    """By its id, or by the id, name or address of a student whose work it is."""
    from autograder.course.teams import named_work

    if word in own.students():
        return word
    with own.gradebook() as gradebook:
        known = named_work(own, gradebook)
    found = [id_ for id_, card in known.items() if card.answers_to(word)]
    if len(found) > 1:
        choices = " or ".join(f"{id_} ({known[id_].name})" for id_ in found[:10])
        raise ScenelabError(f"{word!r} could be {choices}. Give the id.")
    if not found:
        raise ScenelabError(
            unknown_name("submission from", word, [card.name for card in known.values()])
        )
    return found[0]


@click.command()
@click.argument("sheet", type=Path, required=False)
@click.option("--zone", help="Of SHEET's times, such as Europe/Berlin. Default: that in [late].")
@in_course
def roster(own: Course, sheet: Path | None, zone: str | None) -> None:
    """Make or update roster.csv from an LMS's SHEET, and list who has not handed in."""
    from autograder.course.roster_update import update_roster

    say(update_roster(own, sheet, zone))


@click.command()
@click.option(
    "--against",
    metavar="DIR",
    type=Path,
    multiple=True,
    help="An earlier term's course or download.",
)
@click.option("--top", type=click.IntRange(1, 1000), default=50, show_default=True, help="Pairs.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
@in_course
def similar(own: Course, against: tuple[Path, ...], top: int, as_json: bool) -> None:
    """Rank pairs of submissions by how alike their code is, and write similar.html."""
    from autograder.course.copying import compare
    from autograder.course.teams import named_work
    from autograder.pages.similar import write_similar

    comparison = compare(own, against, top)
    with own.gradebook() as gradebook:
        cards = named_work(own, gradebook).values()
    names = {card.id: f"{card.name} ({card.id})" for card in cards if card.name != card.id}
    page = write_similar(own, comparison, names)
    if as_json:
        pairs = [{"students": [p.first, p.second], "score": p.score} for p in comparison.pairs]
        found = {"with_reference": comparison.with_reference, "notices": comparison.notices}
        click.echo(json.dumps({"pairs": pairs, **found, "page": str(page)}))
        return
    say(comparison.notices)
    for pair in comparison.pairs[:10]:
        say([f"{pair.score:.2f}  {' and '.join(names.get(id_, id_) for id_ in pair[:2])}"])
    if count := len(comparison.with_reference):
        click.echo(f"{count} have a module that is mostly the reference's.")
    click.echo(f"Wrote {page}, with the pairs side by side. A high score proves nothing by itself.")


COMMANDS = [mark, explain, history, roster, similar]
