"""Take a small generated class through nbgrader's whole cycle."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import nbformat

from autograder import reference
from autograder.assignment.full import FullAssignment, load_assignment
from autograder.assignment.lessons import is_answer_cell
from autograder.assignment.settings import Settings
from autograder.authoring.catalogue import Entry, entries, solution_files
from autograder.course.create import create_course
from autograder.course.layout import Course
from autograder.course.scorecards import read_scorecards
from autograder.grading.report import points_text
from autograder.pages.feedback import write_feedback
from autograder.pages.report import write_report
from scenelab.datasets import default_name, describe_name, load_dataset
from scenelab.errors import ScenelabError
from scenelab.pipelines import PIPELINES
from scenelab.results import ResultsPage
from scenelab.workspace.files import write_files


def nbgrader(course: Course, *words: str, student: Path | None = None) -> str:
    """Run an nbgrader command as the instructor or, in their own folder, as a student."""
    command = [sys.executable, "-P", "-m", "nbgrader", *words]
    if student:
        command += [
            f"--Exchange.root={course.root / 'exchange'}",
            f"--Exchange.cache={student / '.cache'}",
        ]
        command += [f"--course={course.coursedir.course_id}", f"--student={student.name}"]
    result = subprocess.run(
        command, cwd=student or course.root, capture_output=True, text=True, check=False
    )
    if result.returncode:
        raise ScenelabError(f"`nbgrader {' '.join(words)}` failed:\n{result.stderr[-3000:]}")
    return result.stdout + result.stderr


def answer_questions(folder: Path, text: str) -> None:
    for file in folder.glob("*.ipynb"):
        notebook = nbformat.read(file, 4)
        for cell in notebook.cells:
            if is_answer_cell(cell):
                cell.source = text
        nbformat.write(notebook, file)


def generated_class(assignment: FullAssignment) -> dict[str, dict[str, bytes]]:
    wrong = {entry.name: entry for entry in entries(assignment, assignment.tasks.values(), "wrong")}
    crash = "def svm_classify(*arguments):\n    import ctypes\n\n    ctypes.string_at(0)\n"
    return {
        "complete": solution_files(assignment),
        "untouched": {},
        "buggy": solution_files(
            assignment, wrong["transposed_distances"], wrong["histogram_without_range"]
        ),
        "crashing": solution_files(
            assignment, Entry("wrong", assignment.tasks["svm"], "segfault", append=crash)
        ),
    }


def _do_the_work(name: str, files: dict[str, bytes], folder: Path) -> None:
    write_files(folder, files)
    if name == "complete":  # which therefore waits for a marker
        answer_questions(folder, "A generated answer, for the marker to read.")


def _use_exchange(course: Course) -> Iterator[str]:
    yield "nbgrader release_assignment"
    nbgrader(course, "release_assignment", course.name)
    for name, files in generated_class(course.assignment).items():
        yield f"nbgrader fetch_assignment and submit, as {name}"
        (home := course.root.parent / "students" / name).mkdir(parents=True)
        nbgrader(course, "fetch_assignment", course.name, student=home)
        _do_the_work(name, files, home / course.name)
        nbgrader(course, "submit", course.name, student=home)
    yield "nbgrader collect"
    nbgrader(course, "collect", course.name)


def _hand_in_by_copying(course: Course) -> Iterator[str]:
    yield "nbgrader's exchange does not run on Windows, so the work is copied into submitted/."
    for name, files in generated_class(course.assignment).items():
        folder = shutil.copytree(course.folder("release"), course.folder("submitted", name))
        _do_the_work(name, files, folder)


def run_demo(folder: Path) -> Iterator[str]:
    """Yields what is happening, and at the end where to look."""
    if folder.exists() and any(folder.iterdir()):
        raise ScenelabError(f"{folder} is not empty. Name a new folder for the demo.")
    data = default_name()
    yield f"A generated class of four, on {describe_name(data)}, with the first three notebooks."
    whole = load_assignment(Settings(data=data, require_sandbox=False))
    course = create_course(
        folder / "course", whole.with_settings(notebooks=list(whole.notebooks[:3]))
    )
    yield "nbgrader generate_assignment"
    nbgrader(course, "generate_assignment", course.name)
    yield from _hand_in_by_copying(course) if sys.platform == "win32" else _use_exchange(course)
    for step in ("autograde", "generate_feedback"):
        yield f"nbgrader {step}"
        nbgrader(course, step, course.name)
    yield "nbgrader export"
    nbgrader(course, "export")
    everything = read_scorecards(course)
    yield from write_feedback(course, everything)
    write_report(course, everything)
    dataset = load_dataset(data)
    predicted = PIPELINES["bow-svm"].predict(reference, dataset)
    ResultsPage("bow-svm", dataset, predicted).save(folder / "results.html")

    yield "\nPoints for code (written answers wait for a marker):"
    for s in read_scorecards(course, code_only=True):
        yield f"  {s.id:<12}{points_text(s.total):>6} / {s.report.max_total if s.report else 0:g}"
    yield f"\nGrades        {course.root / 'grades.csv'}"
    yield f"Feedback      {course.root / 'feedback_pages' / 'buggy.html'} (nbgrader's: feedback/)"
    yield f"Class report  {course.root / 'report.html'}"
    yield f"Marking       run `scenelab course mark` in {course.root}"
    yield f"Results page  {folder.resolve() / 'results.html'}"
