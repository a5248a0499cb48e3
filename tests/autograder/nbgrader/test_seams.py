"""nbgrader never quietly does its stock thing to this assignment, and keeps its own settings."""

import json
import subprocess
import sys

import nbformat
import pytest
from nbformat import v4

from autograder.course import source
from autograder.demo import nbgrader
from scenelab.errors import ScenelabError
from scenelab.workspace.files import write_files
from tests.helpers import (
    FIRST,
    NOTEBOOK,
    SECOND,
    add_cells,
    answer_cell,
    collected,
    exported,
    hand_in,
    mark,
    notebook_with,
    replace_in,
    run,
    totals,
    zipped,
)
from tests.shipped import ASSIGNMENT, solution_files

pytestmark = pytest.mark.usefixtures("remembered_grading")


def with_a_telltale(course, file):
    return solution_files() | notebook_with(
        course, added=[v4.new_code_cell(f"open({str(file)!r}, 'w')")]
    )


def python(script, folder, **options):
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, **options
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.splitlines()[-1])


IN_THE_COURSE = """
import json
from nbgrader.apps import NbGraderAPI
from nbgrader.apps.baseapp import NbGrader
app = NbGrader()
app.load_config_file()
api = NbGraderAPI(config=app.config)
"""


def test_under_another_name_it_is_refused(course, tmp_path):
    folder = hand_in(course, "ann", with_a_telltale(course, tmp_path / "ran"))
    for old in (folder, course.folder("source")):
        old.rename(old.with_name("hw3"))
    script = (
        IN_THE_COURSE
        + "print(json.dumps([api.generate_assignment('hw3'), api.autograde('hw3', 'ann')]))"
    )
    for outcome in python(script, course.root):
        assert not outcome["success"] and "back to scenelab" in outcome["log"]
    assert not (tmp_path / "ran").exists()


def test_the_api_from_outside_runs_nothing_and_its_marks_never_go_out(course, tmp_path):
    hand_in(course, "ann", with_a_telltale(course, tmp_path / "ran"))
    hand_in(course, "bo", solution_files())
    run(course, "grade")
    script = f"""
import json
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
api = NbGraderAPI(CourseDirectory(root={str(course.root)!r}))
steps = [api.autograde("scenelab", "ann"), api.generate_assignment("scenelab")]
print(json.dumps([*steps, api.autograde("scenelab", "ann")]))
"""
    for outcome in python(script, tmp_path):
        assert not outcome["success"] and "course's" in outcome["log"]
    assert not (tmp_path / "ran").exists()
    with course.gradebook() as gradebook:  # as stock nbgrader marks a notebook that fails
        gradebook.find_grade("tiny_images", NOTEBOOK, ASSIGNMENT, "bo").auto_score = 0
        gradebook.db.commit()
    assert totals(course, "--code-only") == {"ann": 11, "bo": "not_graded"}
    assert "scenelab did not write" in run(course, "export")
    assert "generate_assignment" in run(course, "grade", status=1)  # nbgrader deleted the release
    nbgrader(course, "generate_assignment", ASSIGNMENT)
    assert "Graded 2" in run(course, "grade")
    assert totals(course, "--code-only") == {"ann": 11, "bo": 11}


def test_edits_under_source_are_kept_and_solutions_are_not_released(course, monkeypatch):
    folder, check = course.folder("source"), "scenelab/checks/test_svm.py"
    replace_in(stub := folder / "student_code/tiny_images.py", '"""', '"""Mine. ')
    write_files(folder, {check: b"# mine", "scenelab/extra.py": b"# added"})
    said = nbgrader(course, "generate_assignment", ASSIGNMENT, "--force")
    assert f"Kept your {check}" in said and "Kept your student_code/tiny_images.py" in said
    for name, text in {
        check: "# mine",
        "scenelab/extra.py": "# added",
        "student_code/tiny_images.py": "Mine. ",
    }.items():
        assert text in (course.folder("release") / name).read_text()

    newer = source.release_files(course.assignment) | {check: b"# newer", "run.py": b"# newer"}
    monkeypatch.setattr(source, "release_files", lambda assignment: newer)
    assert f"{check} has changed since" in "".join(source.update_source(course))
    assert [file.read_text() for file in course.root.glob("your-edits-*/**/*.py")] == ["# mine"]
    assert (folder / "run.py").read_text() == (folder / check).read_text() == "# newer"

    stub.write_bytes(solution := solution_files()["student_code/tiny_images.py"])
    with pytest.raises(ScenelabError, match="may hold a solution"):
        source.update_source(course)
    assert stub.read_bytes() == solution


def test_a_question_that_the_instructor_adds_is_an_ordinary_one(course):
    def add_question(name):
        cell = answer_cell(name, 3, "The model answer.")
        add_cells(course.folder("source") / f"{NOTEBOOK}.ipynb", cell)
        nbgrader(course, "generate_assignment", ASSIGNMENT, "--force")

    add_question("q_mine")
    hand_in(course, "ann", solution_files() | notebook_with(course, {"q_mine": "My answer."}))
    hand_in(course, "bo", solution_files())
    run(course, "grade")
    assert totals(course) == {"ann": "needs_marking", "bo": 11}
    mark(course, "ann", q_mine=2.5)
    assert [exported(course)["ann"][key] for key in ("q_mine", "total")] == ["2.5", "13.5"]
    run(course, "feedback")
    page = (course.root / "feedback_pages/ann.html").read_text()
    assert "13.5 of 18" in page and "My answer." in page

    with pytest.raises(ScenelabError, match="takes no new cell"):
        add_question("q_too_late")
    assert "2 unchanged" in run(course, "grade")


HUB = """
from nbgrader.exchange import abc
from nbgrader.plugins import ExportPlugin

class Nothing:
    init_src = init_dest = copy_files = start = lambda self: None

class Collect(Nothing, abc.ExchangeCollect): pass
class Release(Nothing, abc.ExchangeReleaseAssignment): pass
class Export(ExportPlugin):
    def export(self, gradebook):
        print("the hub's own export")

c.ExchangeFactory.collect, c.ExchangeFactory.release_assignment = Collect, Release
c.Exchange.root = "hub-exchange"
c.ExportApp.plugin_class = Export
c.CourseDirectory.ignore = ["*.hub"]
"""


def test_a_hubs_exchange_and_plugins_are_kept(course, tmp_path, monkeypatch):
    write_files(tmp_path / "hub", {"nbgrader_config.py": HUB.encode()})
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(tmp_path / "hub"))
    script = IN_THE_COURSE + (
        "makers = api.exchange.Collect, api.exchange.ReleaseAssignment\n"
        "names = [type(make(coursedir=api.coursedir)).__name__ for make in makers]\n"
        "print(json.dumps([names, api.exchange_root, api.coursedir.ignore]))"
    )
    classes, root, ignored = python(script, course.root)
    assert (classes, root, ignored) == (["Collect", "Release"], "hub-exchange", ["*.hub"])
    hand_in(course, "ann", {})
    said = nbgrader(course, "export")
    assert "the hub's own export" in said and "score of ann is not final" in said


@pytest.mark.slow
def test_feedback_goes_out_finished_and_current_or_not_at_all(course):
    def through_the_exchange(student, answer, day):
        stamps = {
            "timestamp.txt": f"2027-03-0{day} 10:00:00.0 UTC",
            "submission_secret.txt": f"{student}{day}",
        }
        files = notebook_with(course, {FIRST: answer}) | {k: v.encode() for k, v in stamps.items()}
        hand_in(course, student, solution_files() | files)

    def released():
        pages = [file.read_text() for file in course.root.glob("exchange/*/feedback/*.html")]
        assert not any("Model answer" in page for page in pages)
        return {word for word in ("ann-1", "ann-2", "bo-1") for page in pages if word in page}

    through_the_exchange("ann", "ann-1", 1)
    through_the_exchange("bo", "bo-1", 1)
    collected(course, {"al.zip": zipped(solution_files())})
    run(course, "grade")
    mark(course, "ann", **{FIRST: 1})
    assert "Held back bo: Not marked yet" in run(course, "feedback")
    assert sorted(file.stem for file in course.root.glob("feedback_pages/*")) == ["al", "ann"]
    said = nbgrader(course, "release_feedback", ASSIGNMENT)  # without generating it first
    assert "for bo: Not marked yet" in said and "for al: it did not come through" in said
    assert released() == {"ann-1"}

    through_the_exchange("ann", "ann-2", 2)
    with pytest.raises(ScenelabError, match="No feedback for ann: The work, the checks or"):
        nbgrader(course, "release_feedback", ASSIGNMENT)
    assert not list(course.root.glob("feedback/ann/*/*.html"))
    run(course, "grade")
    mark(course, "ann", **{FIRST: None, SECOND: 0})
    nbgrader(course, "release_feedback", ASSIGNMENT)
    assert released() == {"ann-1", "ann-2"}


@pytest.mark.slow
def test_validate_names_the_loans(course, tmp_path):
    loans = v4.new_code_cell(
        "from autograder import study as s\ns.borrow('tiny_images')\ns.borrow('nearest_neighbor')"
    )
    folder = hand_in(course, "ann", notebook_with(course, {FIRST: "One.", SECOND: "Two."}))
    notebook = nbformat.read(file := folder / f"{NOTEBOOK}.ipynb", 4)
    notebook.cells.insert(2, loans)
    nbformat.write(notebook, file)
    command = [sys.executable, "-m", "nbgrader", "validate", file.name]
    said = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    assert (
        "Success" not in said
        and "tiny_images is borrowed" in said
        and "neighbor is borrowed" in said
    )


def test_a_solved_module_of_an_unassigned_notebook_is_not_released(course):
    write_files(course.folder("source"), {"student_code/mvcnn.py": b"def view_pool(f): return f"})
    with pytest.raises(ScenelabError, match="may hold a solution"):
        source.update_source(course)
