"""`scenelab course ...`. Each command imports what it needs, so that starting is quick."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click

from scenelab.errors import ScenelabError
from scenelab.tasks import NEEDS, NOTEBOOKS, unknown_name


def _say(lines: Iterable[str]) -> None:
    """Lines that hold students' names and files, which must not steer the terminal."""
    for line in lines:
        click.echo("".join(c if c.isprintable() else "?" for c in line))


@click.group()
def course() -> None:
    """Run a class. All but `init` are run inside the course's folder."""


@course.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.option("--data", default="scenes", show_default=True, help="Or practice, or a folder.")
@click.option("--notebooks", metavar="0,1,2", help="Assign only the notebooks with these numbers.")
def init(folder: Path, data: str, notebooks: str | None) -> None:
    """Make an nbgrader course."""
    from autograder.course.create import create_course
    from autograder.settings import Settings
    from scenelab.datasets import SCENE_SETS, load_dataset

    if data not in SCENE_SETS:
        load_dataset(data)
        data = str(Path(data).expanduser().resolve())
    by_number = {name[:2]: name for name in NOTEBOOKS}
    words = (notebooks or "").replace(",", " ").split()
    numbers = [word.partition("_")[0].zfill(2) for word in words]
    if unknown := set(numbers) - set(by_number):
        raise ScenelabError(unknown_name("notebook", unknown.pop(), by_number))
    chosen = [name for number, name in by_number.items() if number in numbers or not numbers]
    for later, earlier in NEEDS.items():
        if later in chosen and earlier not in chosen:
            click.echo(f"Note: {later} calls functions that students write in {earlier}.")
    root = create_course(folder, Settings(data=data, notebooks=chosen)).root
    click.echo(f"Made a course on {data} in {root}. Its settings are in scenelab.toml.")
    click.echo("Next, in that folder: nbgrader generate_assignment scenelab")


@course.command()
@click.argument("source", metavar="ZIP", type=Path)
def collect(source: Path) -> None:
    """Bring in a Canvas or Moodle download, or a folder of students' zips or tars."""
    from autograder.course import collect as collecting
    from autograder.course.layout import Course

    _say(collecting.collect(Course.find(), source))


@course.command()
@click.argument("students", nargs=-1)
@click.option("--force", is_flag=True, help="Grade again even what has not changed.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
def grade(students: tuple[str, ...], force: bool, scheduler: str | None) -> None:
    """Grade these STUDENTS, or everyone, on every core."""
    from autograder.course.batch import grade_class
    from autograder.course.layout import Course

    own = Course.find()
    everyone = own.students()
    if unknown := set(students) - set(everyone):
        raise ScenelabError(unknown_name("submission from", unknown.pop(), everyone))
    click.echo(grade_class(own, students or everyone, force=force, scheduler=scheduler))


@course.command()
@click.argument("sheet", type=Path, required=False)
@click.option("--out", type=Path, help="Default: grades.csv, or SHEET's name with -filled.")
@click.option("--column", help="The title of SHEET's column for the grades.")
@click.option("--code-only", is_flag=True, help="Leave the written answers out of the totals.")
def export(sheet: Path | None, out: Path | None, column: str | None, code_only: bool) -> None:
    """Fill in a Canvas gradebook or Moodle worksheet, or write a plain CSV."""
    from autograder.course.export import plain_rows
    from autograder.course.layout import Course
    from autograder.course.standings import NOT_SUBMITTED, current_scheme, read_standings
    from autograder.lms.filling import fill_sheet
    from autograder.lms.sheets import read_rows, write_as_is, write_rows

    own = Course.find()
    standings, scheme = read_standings(own, code_only=code_only), current_scheme(own)
    out_of = scheme.required_points(code_only=code_only)
    if sheet:
        target = out or sheet.with_name(f"{sheet.stem}-filled.csv")
        if target.resolve() == sheet.resolve():
            raise ScenelabError(f"That would overwrite {sheet}. Give --out another name.")
        scales = out_of, scheme.required_points()
        rows, remarks = fill_sheet(read_rows(sheet), standings, scales, column)
        write_as_is(target, rows)
    else:
        write_rows(
            target := out or own.root / "grades.csv", plain_rows(scheme, standings, code_only)
        )
        remarks = [f"Totals are out of {out_of:g}, plus any bonus."]
    held = [s for s in standings if s.reasons and s.total is None and s.status != NOT_SUBMITTED]
    _say([*remarks, *(f"{s.id} waits: {s.why_held}" for s in held)])
    counts = Counter(standing.status for standing in standings)
    tally = ", ".join(f"{count} {status}" for status, count in counts.items())
    click.echo(f"Wrote {target}. In the course: {tally or 'nobody'}.")
    if flagged := sum(bool(standing.attention) for standing in standings):
        click.echo(f"`scenelab course report` has remarks on {flagged} of them.")


@course.command()
def rescale() -> None:
    """After a change of [points], scale the marks that people gave on the old ones."""
    from autograder.course import holds
    from autograder.course.layout import Course

    click.echo(holds.rescale(Course.find()))


@course.command()
def report() -> None:
    """Write the class report, report.html."""
    from autograder.course.layout import Course
    from autograder.course.pages import write_report
    from autograder.course.standings import read_standings

    own = Course.find()
    write_report(own, read_standings(own), own.root / "report.html")
    click.echo(f"Wrote {own.root / 'report.html'}")


@course.command()
@click.option("--code-only", is_flag=True, help="Leave the written answers out of the pages.")
def feedback(code_only: bool) -> None:
    """Write a page for each student whose marking is finished, to send as it is."""
    from autograder.course.layout import Course
    from autograder.course.pages import write_feedback
    from autograder.course.standings import read_standings

    own = Course.find()
    _say(write_feedback(own, read_standings(own, code_only=code_only), own.root / "feedback_pages"))


@course.command()
@click.option("--seeds", type=click.IntRange(3), default=10, show_default=True)
@click.option("--task", "tasks", multiple=True, help="Calibrate only this task.")
def calibrate(seeds: int, tasks: tuple[str, ...]) -> None:
    """Measure pass marks on the course's data, and write them into scenelab.toml."""
    from autograder import calibrate as calibration
    from autograder.course.layout import SETTINGS_FILE, Course, write_whole
    from scenelab.tasks import find_tasks

    own = Course.find()
    # The course's own seed comes first, so that every valid solution is known to pass under it.
    all_seeds = [own.seed, *(f"calibration {i}" for i in range(1, seeds))]
    chosen = find_tasks(tasks) or own.settings.tasks
    marks = list(calibration.calibrate(own.settings, own.root, chosen, all_seeds))
    file = own.root / SETTINGS_FILE
    write_whole(file, calibration.with_marks(file.read_text("utf-8-sig"), own.settings, marks))
    for task, mark, note in marks:
        click.echo(f"{task.id:<18}none at {mark.zero:.3f}, all from {mark.full:.3f}  ({note})")
    click.echo(f"Wrote {file}. Work that is graded already must be graded again.")


@course.command()
@click.option("--out", type=Path, help="Default: gradescope.zip in the course's folder.")
def gradescope(out: Path | None) -> None:
    """Build the autograder zip for Gradescope, with the data inside."""
    from autograder.course.layout import Course
    from autograder.lms.gradescope import build_zip, container_advice

    own = Course.find()
    build_zip(own, target := out or own.root / "gradescope.zip")
    click.echo(f"Wrote {target}. It holds the solutions and your secret seed: keep it private.")
    click.echo(container_advice(own))
