"""The student's commands."""

import json
import subprocess
import sys
import zipfile

from autograder.files import PROJECT
from autograder.study import lay_out_workspace
from scenelab.datasets import load_dataset
from scenelab.results import ResultsPage
from scenelab.workspace.files import write_files
from tests.helpers import scenelab, tiny_images_after, with_entries


def test_check_passes_fails_and_names_the_fault(solved):
    assert "all 6 checks pass" in scenelab("check", "nearest_neighbor", cwd=solved)
    write_files(solved, with_entries("transposed_distances"))
    assert "one for each training row" in scenelab(
        "check", "nearest_neighbor", cwd=solved, status=1
    )
    assert "Did you mean 'svm'" in scenelab("check", "svn", cwd=solved, status=1)


def test_stubs_are_not_started(tmp_path):
    lay_out_workspace(tmp_path)
    assert "tiny_images: not started" in scenelab("check", "tiny_images", cwd=tmp_path, status=1)
    said = scenelab("run", "tiny-nn", "--data", "practice", cwd=tmp_path, status=1)
    assert "Not written yet. tiny_images" in said
    (tmp_path / "student_code/tiny_images.py").write_text("def oops(")
    said = scenelab("run", "tiny-nn", "--data", "practice", cwd=tmp_path, status=1)
    assert "SyntaxError at student_code/tiny_images.py, line 1" in said


def test_run_prints_json_alone_and_writes_the_page(solved):
    write_files(solved, with_entries("loops_and_lists"))
    words = "run", "tiny-nn", "--data", "practice", "--json", "--page", "page.html"
    result = json.loads(scenelab(*words, cwd=solved))
    assert result["dataset"] == "practice" and 0.25 < result["accuracy"] < 0.6
    page = (solved / "page.html").read_text()
    assert "practice (generated)" in page and page.count("data:image/jpeg") > 50


def test_submit_packs_the_work_and_lists_what_is_open(tmp_path):
    lay_out_workspace(tmp_path)
    course = {"data": "practice", "notebooks": ["01_tiny_images"]}
    junk = {"scenelab/sift.py": b"", "student_code/__pycache__/a.pyc": b"", ".venv/a.py": b""}
    write_files(tmp_path, junk | {"helper.py": b"", "assignment.json": json.dumps(course).encode()})
    said = scenelab("submit", cwd=tmp_path)
    assert "Task tiny_images: not started" in said and "Question q_choosing_k" in said
    names = set(zipfile.ZipFile(tmp_path / "submission.zip").namelist())
    assert {"helper.py", "01_tiny_images.ipynb", "student_code/tiny_images.py"} <= names
    assert not names & set(junk)


def test_doctor_says_how_to_get_the_data(empty_data):
    assert "Run: scenelab data scenes" in scenelab("doctor")


def test_text_on_the_results_page_stays_text():
    title = "<script>alert(1)</script>"
    data = load_dataset("practice").first(2)
    html = ResultsPage(title, data, [title, *data.test_labels[1:]])._repr_html_()
    assert "<script>" not in html and "called &lt;script&gt;" in html


def test_check_needs_no_listing_of_the_folders_above(solved):
    """As with /home at mode 711. Root may list anything, so the refusal is imitated."""
    script = f"""
import sys
closed = {set(map(str, PROJECT.parents))}
def refuse(event, arguments):
    if event in ("os.scandir", "os.listdir") and str(arguments[0]) in closed:
        raise PermissionError(arguments[0])
sys.addaudithook(refuse)
from scenelab.cli import main
main(["check", "tiny_images"])
"""
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=solved, capture_output=True, text=True
    )
    assert result.returncode == 0 and "checks pass" in result.stdout, result.stderr


def test_code_may_print_what_the_output_cannot_encode(tmp_path, monkeypatch):
    write_files(tmp_path, tiny_images_after("print('done \\u2192')"))
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # as on Windows, with output redirected
    printed = scenelab("check", "tiny_images", cwd=tmp_path)
    assert "done \\u2192" in printed and "checks pass" in printed
