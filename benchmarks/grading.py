"""What grading costs: ``python -m benchmarks.grading [SECTION ...]``. All classes are generated."""

import csv
import json
import shutil
import sys
import tempfile
from collections import Counter
from datetime import datetime
from pathlib import Path

import nbformat

from autograder.assignment.full import load_assignment
from autograder.authoring.catalogue import solution_files
from autograder.course.batch import ClassRun
from autograder.course.create import create_course
from autograder.course.layout import Course
from autograder.demo import nbgrader
from autograder.grading.report import uniform_report
from autograder.release.stubs import stub_files
from benchmarks.generated_class import write_class
from benchmarks.measure import classic_baseline, python, row, scenelab
from scenelab.parallel import core_count
from scenelab.workspace.files import write_files

SHIPPED = load_assignment()
ASSIGNMENT, NOTEBOOKS = SHIPPED.name, SHIPPED.notebooks
CLASSIC = NOTEBOOKS[:3]


def generated_course(folder: Path, data: str, notebooks: tuple[str, ...]) -> Course:
    course = create_course(folder, SHIPPED.with_settings(data=data, notebooks=list(notebooks)))
    nbgrader(course, "generate_assignment", ASSIGNMENT)
    return course


def _through_canvas(course: Course, count: int, *, grade: bool = True) -> None:
    download, sheet = write_class(course, course.root, count)
    costs = {"collect": scenelab("course", "collect", download, cwd=course.root)}
    if grade:
        costs["grade"] = scenelab("course", "grade", cwd=course.root)
    else:
        record_without_grading(course)
    costs["report"] = scenelab("course", "report", cwd=course.root)
    costs["export"] = scenelab("course", "export", sheet, "--code-only", cwd=course.root)
    with sheet.with_name("gradebook-filled.csv").open() as file:
        filled = Counter(bool(line[-1]) for line in list(csv.reader(file))[2:])
    what = f"{count:,} students, {len(course.assignment.tasks)} tasks, `{course.assignment.data}`"
    row(
        what,
        *(f"{step} {cost}" for step, cost in costs.items()),
        f"{filled[True]} grades, {count + 1 - filled[True]} left out",
    )
    if grade:
        row(what, f"{costs['grade'].seconds * core_count() / count:.1f} s of one core a student")


def record_without_grading(course: Course) -> None:
    report = uniform_report(
        course.assignment, course.assignment.tasks.values(), "not_started", "Not run."
    )
    with course.gradebook() as gradebook:
        run = ClassRun(course, gradebook)
        for student in course.students():
            run.save(student, course.submission(student), report)


def classes(folder: Path) -> None:
    _through_canvas(generated_course(folder / "a", "practice", CLASSIC), 300)
    _through_canvas(generated_course(folder / "b", "scenes", NOTEBOOKS), 20)


def growth(folder: Path) -> None:
    """Collect, report and export alone."""
    for count in (300, 3000):
        _through_canvas(
            generated_course(folder / str(count), "practice", CLASSIC), count, grade=False
        )


def _against_stock(folder: Path, notebooks: tuple[str, ...], count: int) -> None:
    course = generated_course(folder / "ours", "scenes", notebooks)
    for number in range(count):
        shutil.copytree(
            course.folder("release"), target := course.folder("submitted", f"s{number}")
        )
        write_files(target, solution_files(SHIPPED))
    stock = shutil.copytree(course.root, folder / "stock")
    own_files = list(stub_files(course.assignment))
    (stock / "nbgrader_config.py").write_text(
        f"c.CourseDirectory.root = {str(stock)!r}\n"
        f"c.CourseDirectory.course_id = 'ours'\nc.Execute.timeout = None\n"
        f"c.Autograde.exclude_overwriting = {{'{ASSIGNMENT}': {own_files}}}\n"
    )
    with Course(stock).gradebook() as gradebook:  # which names no real kernel, to stop just this
        for notebook in gradebook.find_assignment(ASSIGNMENT).notebooks:
            notebook.kernelspec = json.dumps({"name": "python3", "display_name": "Python"})
        gradebook.db.commit()
    first = scenelab("course", "grade", cwd=course.root)
    ours = python("-m", "nbgrader", "autograde", ASSIGNMENT, "--force", cwd=course.root)
    theirs = python("-m", "nbgrader", "autograde", ASSIGNMENT, cwd=stock)
    errors = sum(
        '"output_type": "error"' in f.read_text() for f in stock.glob("autograded/*/*/*.ipynb")
    )
    row(
        f"{count} x the reference, {len(notebooks)} notebooks",
        f"ours {ours} (the first time, with making the hidden data, {first.seconds:.0f} s)",
        f"stock nbgrader {theirs}, {errors} notebooks with errors",
        f"{theirs.seconds / ours.seconds:.1f}x",
    )


def stock_classic(folder: Path) -> None:
    _against_stock(folder, CLASSIC, 6)


def stock_whole(folder: Path) -> None:
    """Also tells how long each notebook takes a student."""
    _against_stock(folder, NOTEBOOKS, 1)
    for file in sorted(folder.glob("stock/autograded/*/*/*.ipynb")):
        cells = nbformat.read(file, 4).cells
        stamps = [stamp for cell in cells for stamp in cell.metadata.get("execution", {}).values()]
        span = datetime.fromisoformat(max(stamps)) - datetime.fromisoformat(min(stamps))
        row(f"Notebook `{file.stem}`", f"{span.total_seconds():.0f} s")


def one_submission(folder: Path) -> None:
    baseline, required = (
        classic_baseline(),
        [task.id for task in SHIPPED.tasks.values() if not task.bonus],
    )
    write_files(folder / "the reference", solution_files(SHIPPED))
    write_files(folder / "untouched stubs", stub_files(SHIPPED))
    for submission in sorted(folder.iterdir()):
        for _ in range(2):  # the first run makes the hidden data
            cost = scenelab("grade", submission, "--data", "scenes", "--task", *required)
        share = f"{cost.cpu_seconds / baseline.cpu_seconds:.2f}x the classic baseline's"
        row(f"Required tasks of {submission.name}", cost, f"{cost.cpu_seconds:.1f} CPU s, {share}")


if __name__ == "__main__":
    for section in (one_submission, stock_classic, stock_whole, classes, growth):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as name:
                section(Path(name))
