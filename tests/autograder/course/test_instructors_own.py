"""An instructor's whole path, with the commands of the manual alone. Submissions are generated."""

import json
import zipfile

import nbformat
import pytest
from nbformat import v4

from autograder.course.layout import Course
from autograder.demo import answer_questions, nbgrader
from scenelab.workspace.files import write_files
from tests.helpers import (
    FIRST,
    SECOND,
    WORD_COUNTS,
    add_cells,
    answer_cell,
    append_to,
    mark,
    read_csv,
    replace_in,
    scenelab,
    zipped,
)

pytestmark = pytest.mark.usefixtures("sandbox")


def solved(course):
    """The course's reference, as a student's modules."""
    modules = (course.content_folder / "reference").glob("*.py")
    return {f"student_code/{file.name}": file.read_bytes() for file in modules}


@pytest.mark.slow
def test_an_assignment_on_counting_words_goes_through_the_whole_cycle(tmp_path, empty_data):
    scenelab(
        "course", "init", root := tmp_path / "course", "--name", "words", "--from", WORD_COUNTS
    )
    course = Course(root, "words")
    assert "words is verified" in scenelab("course", "verify", cwd=root)
    nbgrader(course, "generate_assignment", "words")
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as download:
        for student, mistake in (("ann", b"max("), ("bo", b"min(")):
            folder = course.folder("release").copy(tmp_path / student)
            code = solved(course)["student_code/words.py"].replace(b"max(", mistake)
            write_files(folder, {"student_code/words.py": code})
            answer_questions(folder, "A generated answer.")
            said = scenelab("submit", cwd=folder)
            assert ("Take the highest count." in said) == (student == "bo"), said
            download.write(folder / "submission.zip", f"{student}.zip")
    scenelab("course", "collect", tmp_path / "download.zip", cwd=root)
    assert "Graded 2" in scenelab("course", "grade", cwd=root)
    for student in ("ann", "bo"):
        mark(course, student, "01_words", q_stop_words=1.5)
    for command in ("export", "feedback", "report", "gradescope"):
        scenelab("course", command, cwd=root)
    rows = read_csv(root / "grades-words.csv", "student_id")
    assert [(row["counting"], row["total"]) for row in rows.values()] == [
        ("5", "9.5"),
        ("0", "4.5"),
    ]
    page = (root / "feedback_pages-words/bo.html").read_text()
    assert "Take the highest count." in page and "prepositions" not in page
    assert "prepositions" in (course.folder("autograded", "bo") / "01_words.ipynb").read_text()
    assert not empty_data.exists()


OWN_CONFIG = """c.CourseDirectory.course_id = "cv101"
c.CourseDirectory.source_directory = "masters"
c.Exchange.root = {exchange!r}
c.ClearSolutions.text_stub = "YOUR ANSWER HERE"
"""
STRICTER_CHECK = """

def test_a_label_with_a_space(student):
    rows, order = np.arange(9.0)[:, None], [4, 0, 8, 1, 7, 2, 6, 3, 5]
    labels = np.array(["x y", *"abcdefgh"])
    assert list(student.nearest_neighbor_classify(rows, labels, rows[order])) == list(labels[order])
"""
SPLITS_LABELS = b"""
right = nearest_neighbor_classify
def nearest_neighbor_classify(*args, **kwargs):
    return [label.replace("x y", "x") for label in right(*args, **kwargs)]
"""


def ordinary_course(root, exchange):
    """An nbgrader course with one graded assignment, made by nbgrader alone."""
    exchange.mkdir()
    facts = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    answer = v4.new_code_cell(
        "### BEGIN SOLUTION\nx = 1\n### END SOLUTION",
        metadata={"nbgrader": facts | {"grade_id": "answer", "solution": True}},
    )
    test = v4.new_code_cell(
        "assert x == 1 and open('submission.zip')",
        metadata={"nbgrader": facts | {"grade_id": "test", "grade": True, "points": 4}},
    )
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    notebook = nbformat.writes(v4.new_notebook(cells=[answer, test], metadata=kernel)).encode()
    files = {"nbgrader_config.py": OWN_CONFIG.format(exchange=str(exchange)).encode()}
    files |= {"masters/ps1/a.ipynb": notebook, "submitted/ann/ps1/a.ipynb": notebook}
    write_files(root, files | {"submitted/ann/ps1/submission.zip": b""})
    for words in (("generate_assignment", "ps1"), ("autograde", "ps1"), ("export",)):
        nbgrader(Course(root), *words)
    return read_csv(root / "grades.csv", "student_id")["ann"]


@pytest.mark.slow
def test_two_edited_assignments_in_a_course_that_was_there_already(tmp_path):
    stock_row = ordinary_course(root := tmp_path / "cv101", tmp_path / "exchange")
    config = (root / "nbgrader_config.py").read_text()
    init = "course", "init", root, "--data", "practice"
    assert "supplies" not in scenelab(*init, "--name", "week3", "--notebooks", "0,1")
    said = scenelab(*init, "--name", "week9", "--notebooks", "2")
    assert "supplies nearest_neighbor_classify" in said and "only after week3 is due" in said
    assert (root / "nbgrader_config.py").read_text().startswith(config)
    assert "ps1 exists already" in scenelab(*init, "--name", "PS1", status=1)
    assert "week3 or week9" in scenelab("course", "verify", cwd=root, status=1)
    early, late = Course(root, "week3"), Course(root, "week9")

    skipped = ["sift_descriptor", "kmeans", "svm_from_scratch", "svm"]
    skipped += ["q_regularisation", "q_confusions"]
    replace_in(root / "week9.toml", "skip = []", f"skip = {skipped}")
    replace_in(root / "week3.toml", "bonus = []", 'bonus = ["tiny_images"]')
    replace_in(early.content_folder / "reference/tiny_images.py", "Describe each", "Shrink each")
    append_to(early.content_folder / "hidden/test_nearest_neighbor.py", STRICTER_CHECK)
    question = (
        v4.new_markdown_cell("Why 16 pixels?"),
        answer_cell("q_mine", 3, "To keep the layout."),
    )
    add_cells(root / "masters/week3/01_tiny_images.ipynb", *question)
    scenelab("course", "add-task", "centring", "--assignment", "week3", cwd=root)

    for course in (early, late):
        said = scenelab("course", "verify", "--assignment", course.name, cwd=root)
        assert ("hold for nearest_neighbor, centring" in said) == (course is early), said
        for command in ("generate_assignment", "release_assignment"):
            nbgrader(course, command, course.name)
    released = tmp_path / "exchange/cv101/outbound"
    stub = (released / "week3/student_code/tiny_images.py").read_text()
    assert "Shrink each" in stub and "centring: write centring" in stub
    lesson = (released / "week3/01_tiny_images.ipynb").read_text()
    assert "Why 16" in lesson and "keep the layout." not in lesson
    assert "**Bonus task `tiny_images`" in lesson
    for file in ("student_code/bag_of_words.py", "02_bag_of_words.ipynb"):
        text = (released / "week9" / file).read_text()
        assert not any(name in text for name in ("svm_classify", "fit_kmeans", "hinge_loss"))
    progress = scenelab("check", cwd=released / "week9", status=1)
    assert "vocabulary" in progress and "svm" not in progress and "nearest" not in progress

    for course in (early, late):
        uploads = {}
        for student in ("ann", "bo"):
            folder = (released / course.name).copy(tmp_path / f"{student}-{course.name}")
            answer_questions(folder, "A generated answer.")
            files = solved(course) | {f.name: f.read_bytes() for f in folder.glob("*.ipynb")}
            files["student_code/tiny_images.py"] += SPLITS_LABELS * (student == "bo")
            uploads[f"{student}.zip"] = zipped(files)
        (download := tmp_path / f"{course.name}.zip").write_bytes(zipped(uploads))
        scenelab("course", "collect", download, "--assignment", course.name, cwd=root)
    scenelab("course", "grade", "--assignment", "week3", cwd=root)
    nbgrader(late, "autograde", "week9")
    for student in ("ann", "bo"):
        mark(early, student, **{FIRST: 2, SECOND: 1, "q_mine": 2.5})
        mark(late, student, "02_bag_of_words", q_visual_words=2)
    assert "out of 15" in scenelab("course", "export", "--assignment", "week3", cwd=root)
    scenelab("course", "export", "--assignment", "week9", cwd=root)
    first, second = (read_csv(root / f"grades-{c.name}.csv", "student_id") for c in (early, late))
    assert [first["ann"][key] for key in ("centring", "q_mine", "total")] == ["2", "2.5", "18.5"]
    assert float(first["bo"]["nearest_neighbor"]) <= 3 and first["bo"]["status"] == "graded"
    assert second["ann"]["total"] == second["bo"]["total"] == "9" and "svm" not in second["ann"]
    report = scenelab("grade", "submitted/ann/week3", "--assignment", "week3", "--json", cwd=root)
    assert json.loads(report)["total"] == 13

    nbgrader(early, "autograde", "ps1", "--force")
    nbgrader(early, "export", "--student", "ann")
    rows = read_csv(root / "grades.csv", "assignment")
    assert rows["ps1"] == stock_row | {"status": "graded"} and stock_row["score"] == "4.0"
    assert (rows["week3"]["score"], rows["week9"]["score"]) == ("18.5", "9")
