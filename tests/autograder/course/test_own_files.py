"""What the student checked is what is graded, whatever else lies in their folder."""

import json
import random
from contextlib import chdir

import pytest
from click.testing import CliRunner
from PIL import Image

from scenelab.cli import main
from scenelab.workspace import work
from scenelab.workspace.files import write_files
from tests.helpers import (
    FIRST,
    NOTEBOOK,
    appended,
    collected,
    exported,
    hand_in,
    notebook_with,
    run,
    tarred,
    tiny_images_after,
    totals,
    with_entries,
    zipped,
)
from tests.shipped import SHIPPED, STUBS, solution_files

TINY = "student_code/tiny_images.py"
EARLY = dict(STUBS)
EARLY[TINY] = with_entries("k_ignored")[TINY]


def under(prefix, files):
    return {prefix + name: data for name, data in files.items()}


def submit(course, folder, files):
    write_files(
        folder,
        files | {"assignment.json": (course.folder("release") / "assignment.json").read_bytes()},
    )
    with chdir(folder):
        result = CliRunner().invoke(main, ["submit"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output, (folder / "submission.zip").read_bytes()


@pytest.mark.slow
def test_a_cluttered_folder_from_submit_to_the_total(course, tmp_path):
    at_import = (
        "import json, pathlib, numba\nfrom PIL import Image\n"
        "from lib.vision.tiny import SIDE\nfrom . import run\nimport statistics\n"
        "assert json.load(open('config.json')) == [SIDE, run.K, statistics.MINE]\n"
        "pathlib.Path('cache/seen.txt').write_text('yes')\n"
        "Image.open('my_photos/a.png').load()\nnumba.set_num_threads(2)\n"
    )
    (photos := tmp_path / "ann/my_photos").mkdir(parents=True)
    Image.new("L", (4, 4)).save(photos / "a.png")
    files = appended("tiny_images", at_import) | notebook_with(course, {FIRST: "My answer."})
    files |= {"lib/vision/tiny.py": b"SIDE = 16", "student_code/run.py": b"K = 1", "cache/": b""}
    files |= {"statistics.py": b"MINE = 2", "config.json": b"[16, 1, 2]"}
    files |= {"student_code/tiny_images-Copy1.py": EARLY[TINY], "submission (1).zip": zipped(EARLY)}
    files |= {f"{NOTEBOOK}-Copy1.ipynb": notebook_with(course)[f"{NOTEBOOK}.ipynb"]}
    files |= under("backup-2027-01-02/", EARLY) | {"student_code/features.npy": bytes(51 * 2**20)}
    files |= {"scenes.zip": zipped(EARLY)[:-40]}
    said, upload = submit(course, tmp_path / "ann", files)
    for left_out in (
        "student_code/features.npy",
        "backup-2027-01-02/student_code",
        "submission (1)",
    ):
        assert f"Left out {left_out}" in said
    assert "Task " not in said and "Question q_choosing_k" in said and FIRST not in said

    collected(course, {"ann.zip": upload})
    run(course, "grade")
    assert totals(course, "--code-only") == {"ann": 11}
    assert exported(course)["ann"][FIRST] == ""
    assert "My answer." in (course.folder("autograded", "ann") / f"{NOTEBOOK}.ipynb").read_text()


def test_what_fails_in_grading_fails_in_submit(course, tmp_path):
    (outside := tmp_path / "outside.json").write_text("1")
    notebook = json.loads(notebook_with(course)[f"{NOTEBOOK}.ipynb"])
    assert all(
        c["metadata"]["deletable"] is False
        for c in notebook["cells"]
        if "nbgrader" in c["metadata"]
    )
    notebook["cells"] = [cell for cell in notebook["cells"] if FIRST not in str(cell["metadata"])]
    files = tiny_images_after(f"open({str(outside)!r})") | {
        f"{NOTEBOOK}.ipynb": json.dumps(notebook).encode()
    }
    said, upload = submit(course, tmp_path / "ann", files)
    assert "Grading sees only what you hand in" in said and "Task nearest_neighbor" not in said
    assert f"{FIRST} in {NOTEBOOK}: its answer cell is gone" in said
    collected(course, {"ann.zip": upload})
    run(course, "grade")
    assert totals(course, "--code-only") == {"ann": 6}


def strays(rng):
    """A few of the things that gather around a solution."""
    copy = rng.choice(["-Copy1", " (1)", " copy", " - Copy", "-2", "_old"])
    backup = rng.choice(["backup/", "old/v1/", "student_code/before/", "z final/", "a/"])
    kinds = [
        {f"student_code/tiny_images{copy}.py": EARLY[TINY]},
        {name.replace("student_code", f"student_code{copy}"): data for name, data in EARLY.items()},
        under(backup, EARLY),
        {rng.choice([f"submission{copy}.zip", "student_code.zip"]): zipped(EARLY)},
        {"backup.tar.gz": tarred(EARLY), "more.rar": b"Rar!"},
        {"tiny_images.py": EARLY[TINY], "student_code/tiny_images.py.bak": EARLY[TINY]},
        {f"student_code{copy}.py": EARLY[TINY]},
        {rng.choice(["student_code/", "", "cache/"]) + "features.npy": bytes(2**21)},
        {f"data/kitchen/{n}.jpg": b"" for n in range(80)},
        {f"student_code/scratch/{n}.py": b"" for n in range(80)},
        {"scenes.zip": zipped(EARLY)[:-40]},
        under(".ipynb_checkpoints/", EARLY) | under("__MACOSX/", EARLY),
        {"env/pyvenv.cfg": b"", "env/lib/student_code.py": b"", "timestamp.txt": b"2000-01-01"},
    ]
    return {name: data for kind in rng.sample(kinds, 5) for name, data in kind.items()}


def as_submit_packs(folder, files):
    write_files(folder, files)
    return zipped({path: file.read() for path, file in work.work_in(folder, SHIPPED).files.items()})


@pytest.mark.slow
def test_strays_never_cost_a_point_however_the_work_is_packed(course, tmp_path, monkeypatch):
    monkeypatch.setattr(work, "MAX_CODE_MB", 1)
    monkeypatch.setattr(work, "MAX_CODE_FILES", 60)
    solution = solution_files() | notebook_with(course)
    packings = {
        "submit": lambda name, files: {f"{name}.zip": as_submit_packs(tmp_path / name, files)},
        "zip": lambda name, files: {f"{name}.zip": zipped(files)},
        "wrapped": lambda name, files: {f"{name}.zip": zipped(under("hw 1/scenelab/", files))},
        "nested": lambda name, files: {f"{name}.zip": zipped({"hw.zip": zipped(files)})},
        "tar": lambda name, files: {f"{name}.tar.gz": tarred(under("./", files))},
        "folder": lambda name, files: under(f"{name}/", files),
        "canvas": lambda name, files: {f"{name}_5{name[-2:]}_700_hw.zip": zipped(files)},
        "moodle": lambda name, files: {f"A_{name[-2:]}_assignsubmission_file/a.zip": zipped(files)},
        "exchange": lambda name, files: write_files(course.folder("submitted", name), files),
    }
    rng = random.Random(0)
    for packing, pack in packings.items():
        parts = [pack(f"{packing}{n}", solution | strays(rng)) for n in range(10, 22)]
        if packing != "exchange":
            said = collected(course, {name: data for part in parts for name, data in part.items()})
            assert "Collected 12 of 12" in said, said
    students = course.students()
    assert len(students) == 12 * len(packings)
    for student in students:
        code = course.submission(student).code
        assert solution_files().items() <= code.items() and "student_code.py" not in code, student
    chosen = students[::12]  # one of each packing; the others have the same modules
    run(course, "grade", *chosen)
    points = totals(course, "--code-only")
    assert [points[student] for student in chosen] == [11] * len(packings)


@pytest.mark.usefixtures("remembered_grading")
def test_notebooks_without_code_wait_for_a_person(course):
    assert "its tasks will wait for you" in collected(
        course, {"ann.zip": zipped(notebook_with(course))}
    )
    run(course, "grade")
    assert totals(course) == {"ann": "needs_marking"}


def test_work_in_a_file_that_is_not_graded_waits_for_a_person(course):
    hand_in(course, "ann", {"student_code/tiny_images_final.py": solution_files()[TINY]})
    run(course, "grade")
    assert "is written in student_code/tiny_images_final.py" in run(course, "export")
    assert totals(course) == {"ann": "needs_marking"}
