"""`scenelab course ...`. Each command imports what it needs, so that starting is quick."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import staff
from autograder.cli.shared import in_course, say
from scenelab.assignment import DEFAULT_NAME
from scenelab.errors import ScenelabError, unknown_name

if TYPE_CHECKING:
    from autograder.course.layout import Course


@click.group(commands=staff.COMMANDS)
def course() -> None:
    """Run a class. All but `init` are run inside the course's folder."""


@course.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.option("--name", default=DEFAULT_NAME, show_default=True, help="Of the assignment.")
@click.option("--data", default="scenes", show_default=True, help="Or practice, or a folder.")
@click.option("--notebooks", metavar="0,1,2", help="Assign only the notebooks with these numbers.")
@click.option(
    "--from", "model", type=Path, help="Copy this assignment's folder, not the shipped one."
)
def init(folder: Path, name: str, data: str, notebooks: str | None, model: Path | None) -> None:
    """Make an nbgrader course, or add an assignment to one."""
    from autograder.assignment.full import load_assignment
    from autograder.assignment.settings import Settings
    from autograder.course.create import create_course
    from autograder.course.releasing import supply_notices
    from scenelab.datasets import SCENE_SETS, load_dataset

    if data.lower() not in SCENE_SETS:
        load_dataset(data)
        data = str(Path(data).expanduser().resolve())
    assignment = load_assignment(Settings(data=data), model and model.resolve(), name)
    if words := (notebooks or "").replace(",", " ").split():
        chosen = [_notebook_called(word, assignment.notebooks) for word in words]
        assignment = assignment.with_settings(notebooks=chosen)
    own = create_course(folder, assignment)
    say(supply_notices(own))
    click.echo(f"Made the assignment {name} in {own.root}.")
    click.echo(f"Its settings are in {name}.toml, and its content in assignments/{name}/.")
    click.echo(f"Next, in that folder: nbgrader generate_assignment {name}")


def _notebook_called(word: str, notebooks: Iterable[str]) -> str:
    """By its name, or its number."""

    def number(name: str) -> str:
        return name.partition("_")[0].zfill(2)

    for notebook in notebooks:
        if number(word) == number(notebook):
            return notebook
    raise ScenelabError(unknown_name("notebook", word, notebooks))


@course.command("add-task")
@click.argument("task_id", metavar="ID")
@click.option("--notebook", help="Its number or name. Default: the last one that is assigned.")
@in_course
def add_task(own: Course, task_id: str, notebook: str | None) -> None:
    """Write a small working task, with all its parts, for you to edit."""
    from autograder.authoring import add_task as authoring
    from autograder.course.lesson_copies import copy_to_source, take_over_edits
    from autograder.nbgrader.gradebook import fixed_cells

    with own.gradebook() as gradebook:
        if fixed_cells(gradebook, own.name):
            raise ScenelabError(
                f"Students have been graded on {own.name}, so nbgrader takes no new task in it."
            )
    take_over_edits(own)
    assigned = own.assignment.notebooks
    chosen = _notebook_called(notebook, assigned) if notebook else assigned[-1]
    files = authoring.add_task(own.assignment, task_id, chosen)
    del own.assignment
    copy_to_source(own)
    click.echo(f"Added the task {task_id} to {chosen}. Edit its parts in these files:")
    say(f"  {file.relative_to(own.root)}" for file in sorted(files))
    click.echo(f"Then run {own.command('verify')}.")


@course.command()
@click.option("--all", "again", is_flag=True, help="Grade the catalogues of unchanged tasks too.")
@in_course
def verify(own: Course, again: bool) -> None:
    """Prove that the assignment, as you have edited it, is fit to release."""
    from autograder.course import releasing

    say(releasing.verify(own, again=again))


@course.command()
@click.argument("source", metavar="ZIP", type=Path)
@in_course
def collect(own: Course, source: Path) -> None:
    """Bring in a Canvas or Moodle download, or a folder of students' zips or tars."""
    from autograder.course import collect as collecting

    say(collecting.collect(own, source))


@course.command()
@click.argument("students", nargs=-1)
@click.option("--force", is_flag=True, help="Grade again even what has not changed.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@in_course
def grade(own: Course, students: tuple[str, ...], force: bool, scheduler: str | None) -> None:
    """Grade these STUDENTS, or everyone, on every core."""
    from autograder.course.batch import grade_class

    everyone = own.students()
    if unknown := set(students) - set(everyone):
        raise ScenelabError(unknown_name("submission from", unknown.pop(), everyone))
    click.echo(grade_class(own, students or everyone, force=force, scheduler=scheduler))


@course.command()
@click.argument("sheet", type=Path, required=False)
@click.option("--out", type=Path, help="Default: grades.csv, or SHEET's name with -filled.")
@click.option("--column", help="The title of SHEET's column for the grades.")
@click.option("--code-only", is_flag=True, help="Leave the written answers out of the totals.")
@in_course
def export(
    own: Course, sheet: Path | None, out: Path | None, column: str | None, code_only: bool
) -> None:
    """Fill in a Canvas gradebook or Moodle worksheet, or write a plain CSV."""
    from autograder.course.export import plain_rows
    from autograder.course.scheme import current_scheme
    from autograder.course.scorecard import NOT_SUBMITTED, by_person, held_back
    from autograder.course.scorecards import read_scorecards
    from autograder.lms.filling import fill_sheet
    from autograder.spreadsheets import read_rows, write_as_is, write_rows

    scorecards, scheme = read_scorecards(own, code_only=code_only), current_scheme(own)
    out_of = scheme.required_points(code_only=code_only)
    if sheet:
        target = out or sheet.with_name(f"{sheet.stem}-filled.csv")
        if target.resolve() == sheet.resolve():
            raise ScenelabError(f"That would overwrite {sheet}. Give --out another name.")
        scales = out_of, scheme.required_points()
        handed_in = [card for card in by_person(scorecards) if card.status != NOT_SUBMITTED]
        rows, remarks = fill_sheet(read_rows(sheet), handed_in, own.name, scales, column)
        write_as_is(target, rows)
    else:
        target = out or own.own_path("grades.csv")
        write_rows(target, plain_rows(scheme, scorecards, code_only))
        remarks = [f"Totals are out of {out_of:g}, plus any bonus."]
    held = held_back(card for card in scorecards if card.reasons)
    say([*remarks, *(f"Waiting: {line}" for line in held)])
    counts = Counter(scorecard.status for scorecard in by_person(scorecards))
    tally = ", ".join(f"{count} {status}" for status, count in counts.items())
    click.echo(f"Wrote {target}. In the course: {tally or 'nobody'}.")
    if flagged := sum(bool(scorecard.attention) for scorecard in scorecards):
        click.echo(f"{own.command('report')} has remarks on {flagged} of them.")


@course.command()
@in_course
def rescale(own: Course) -> None:
    """After a change of [points], scale the marks that people gave on the old ones."""
    from autograder.course import rescaling

    click.echo(rescaling.rescale(own))


@course.command()
@in_course
def report(own: Course) -> None:
    """Write the class report, report.html."""
    from autograder.course.scorecards import read_scorecards
    from autograder.pages.report import write_report

    click.echo(f"Wrote {write_report(own, read_scorecards(own))}")


@course.command()
@click.option("--code-only", is_flag=True, help="Leave the written answers out of the pages.")
@in_course
def feedback(own: Course, code_only: bool) -> None:
    """Write a page for each student whose marking is finished, and zips of them for an LMS."""
    from autograder.course.scorecards import read_scorecards
    from autograder.pages.feedback import write_feedback

    scorecards = read_scorecards(own, code_only=code_only)
    say(write_feedback(own, scorecards))


@course.command()
@click.option("--seeds", type=click.IntRange(3), default=10, show_default=True)
@click.option("--task", "tasks", multiple=True, help="Calibrate only this task.")
@in_course
def calibrate(own: Course, seeds: int, tasks: tuple[str, ...]) -> None:
    """Measure pass marks on the course's data, and write them into its settings file."""
    from autograder.authoring import calibrate as calibration
    from autograder.files import write_whole

    # The course's own seed comes first, so that every valid solution is known to pass under it.
    all_seeds = [own.seed, *(f"calibration {i}" for i in range(1, seeds))]
    chosen = own.assignment.find_tasks(tasks or own.assignment.tasks)
    marks = list(calibration.calibrate(own.assignment, own.root, chosen, all_seeds))
    file = own.settings_file
    write_whole(file, calibration.with_marks(file.read_text("utf-8-sig"), own.assignment, marks))
    for task, mark, note in marks:
        click.echo(f"{task.id:<18}none at {mark.zero:.3f}, all from {mark.full:.3f}  ({note})")
    click.echo(f"Wrote {file}. Work that is graded already must be graded again.")


@course.command()
@click.option("--out", type=Path, help="Default: gradescope.zip in the course's folder.")
@in_course
def gradescope(own: Course, out: Path | None) -> None:
    """Build the autograder zip for Gradescope, with the data inside."""
    from autograder.authoring.verify import Verifier
    from autograder.grading.grader import Grader
    from autograder.lms.gradescope import build_zip, container_advice

    Verifier(own.assignment, own.seed, own.root).changed_checks()
    target = out or own.own_path("gradescope.zip")
    build_zip(Grader(own.assignment, own.seed, own.root), target)
    click.echo(f"Wrote {target}. It holds the solutions and your secret seed: keep it private.")
    click.echo(container_advice(own.assignment))
