import base64
import io

import nbformat
import pytest
from PIL import Image

from autograder.demo import answer_questions
from scenelab.workspace.files import write_files
from tests.helpers import SECOND, hand_in, new_course, read_csv, scenelab, with_entries
from tests.shipped import ASSIGNMENT

ANSWER = "My answer <img src=x onerror=\"document.title='ran'\"> with $k = 1$"


def add_figure(file):
    picture, notebook = io.BytesIO(), nbformat.read(file, 4)
    Image.new("RGB", (77, 33), "teal").save(picture, "PNG")
    cell = next(cell for cell in notebook.cells if "plots.neighbours" in cell.source)
    data = {"image/png": base64.b64encode(picture.getvalue()).decode(), "text/html": ANSWER}
    cell.outputs = [nbformat.v4.new_output("display_data", data)]
    nbformat.write(notebook, file)


@pytest.mark.slow
def test_marking_in_formgrader_reaches_feedback_report_and_export(page, jupyter, tmp_path, sandbox):
    from playwright.sync_api import expect

    course = new_course(tmp_path / "course")
    answer_questions(folder := hand_in(course, "ann", with_entries("transposed_distances")), ANSWER)
    write_files(folder, {"notes.txt": b"More thoughts", "proof.pdf": b"%PDF-1.4"})
    add_figure(folder / "01_tiny_images.ipynb")
    scenelab("course", "grade", cwd=course.root)
    with course.gradebook() as gradebook:
        gradebook.add_student("bob", last_name="<i>Absent</i>")
        notebook = gradebook.find_submission_notebook("01_tiny_images", ASSIGNMENT, "ann").id

    address = jupyter(course.root)
    page.goto(address("formgrader/manage_assignments"))
    expect(page.get_by_role("link", name=ASSIGNMENT, exact=True)).to_be_visible()
    page.goto(address(f"formgrader/submissions/{notebook}/"))
    expect(page.get_by_text("My answer")).to_have_count(2)
    expect(page.get_by_text("Rubric.")).to_have_count(2)
    assert page.locator("img[src^='data:image/png']").evaluate("i => i.naturalWidth") == 77
    assert page.locator("img[src=x]").count() == 0
    expect(page.locator("body")).to_contain_text("def get_tiny_images")
    expect(page.get_by_text("More thoughts")).to_be_visible()
    proof = page.request.get(page.get_by_text("Open proof.pdf").evaluate("link => link.href"))
    assert (proof.body(), proof.headers["content-type"]) == (b"%PDF-1.4", "application/pdf")
    page.wait_for_function("formgrader.grades?.loaded && formgrader.comments?.loaded")
    for question in ("q_tiny_invariance", "q_choosing_k"):
        for field, text in ((f"#{question}", "1.5"), (f"#{question}-comment", "Well put")):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(field).fill(text)
                page.locator(field).blur()

    for command in ("feedback", "report", "export"):
        scenelab("course", command, cwd=course.root)
    row = read_csv(course.root / "grades.csv", "student_id")["ann"]
    assert (row["status"], row["q_choosing_k"]) == ("graded", "1.5")
    page.goto((course.root / "feedback_pages/ann.html").as_uri())
    for text in (
        f"Total: {row['total']} of 15",
        "one for each training row",
        "Well put",
        "My answer",
    ):
        expect(page.locator("body")).to_contain_text(text)
    page.goto((course.root / "report.html").as_uri())
    assert f"{SECOND}: none -> 1.5" in scenelab("course", "history", "ann", cwd=course.root)
    expect(page.locator("#attention")).to_contain_text("<i>Absent</i>")
    expect(page.locator("#mistakes")).to_contain_text("nearest_neighbor")
    expect(page.locator("#leaders")).to_contain_text("ann")
