from pathlib import Path

import pytest

from autograder.course import collect
from autograder.course.scorecards import read_scorecards
from scenelab.workspace.files import write_files
from tests.helpers import collected, run, tarred, totals, zipped
from tests.shipped import STUBS

CODE, NOTEBOOK = "student_code/tiny_images.py", "01_tiny_images.ipynb"
WORK = {CODE: b"# mine", NOTEBOOK: b"{}"}


def under(prefix, files=WORK):
    return {prefix + name: data for name, data in files.items()}


def code_of(course):
    return {s: (course.folder("submitted", s) / CODE).read_bytes() for s in course.students()}


def test_a_canvas_download(course):
    said = collected(
        course,
        {
            "lijun_11_500_hw.zip": zipped(WORK),
            "lijun_LATE_12_501_hw.zip": zipped({CODE: b"# the other"}),
            "müllerzoë_13_502_tiny_images.py": b"# first",
            "müllerzoë_13_509_tiny_images-1.py": b"# second",
            "evil_14_503_hw.zip": zipped({"../../escape.py": b""}),
            "linker_15_link.html": b"",
            "notes.txt": b"",
        },
    )
    assert code_of(course) == {
        "canvas-11": b"# mine",
        "canvas-12": b"# the other",
        "canvas-13": b"# second",
    }
    assert "canvas-14: NOT COLLECTED" in said and "link.html" in said and "notes.txt" in said
    scorecards = {s.id: s for s in read_scorecards(course)}
    assert [name for name, s in scorecards.items() if s.late] == ["canvas-12"]
    assert scorecards["canvas-14"].status == scorecards["canvas-15"].status == "not_graded"

    write_files(course.folder("submitted", "canvas-15"), {"tiny_images.py": b"# repaired"})
    assert "repair is kept" in collected(course, {"linker_15_link.html": b""})
    assert course.submission("canvas-15").code[CODE] == b"# repaired"
    assert "Not collected" not in str(read_scorecards(course)[-1].attention)

    assert "replaces" in collected(course, {"lijun_11_600_hw.zip": zipped({CODE: b"# new"})})
    assert "later upload" in collected(course, {"lijun_11_500_hw.zip": zipped(WORK)})
    assert course.submission("canvas-11").code[CODE] == b"# new"
    assert [f.read_bytes() for f in course.root.glob(f"collected/*/replaced-*/*/{CODE}")] == [
        b"# mine"
    ]


def test_moodle_and_a_folder_of_zips(course, tmp_path):
    moodle = {
        "李 明_7_assignsubmission_file_/hw.zip": zipped(WORK),
        "李 明_8_assignsubmission_file/tiny_images.py": b"# mine",
        "Ann O_Neil_9_assignsubmission_file_hw.zip": zipped(WORK),
    }
    collected(course, moodle)
    write_files(
        tmp_path / "zips", {"José R.zip": zipped(WORK), "josé-r.zip": zipped(WORK)} | under("bo/")
    )
    run(course, "collect", tmp_path / "zips")
    assert code_of(course) == dict.fromkeys(
        ["moodle-7", "moodle-8", "moodle-9", "josé-r", "josé-r~2", "bo"], b"# mine"
    )
    assert "one submission" in collected(course, WORK, status=1)


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["carol_2027_01_hw.zip", "dave.zip"], ["carol_2027_01_hw", "dave"]),
        (["carol_2027_3_hw.zip"], ["carol_2027_3_hw"]),
        (
            ["group_1_13_502_submission.zip", "team_a_12_501_submission.zip"],
            ["canvas-12", "canvas-13"],
        ),
        (["tigers_2_LATE_13_502_hw.zip"], ["canvas-13"]),
        (
            ["lee_13_502_01_hw.zip", "ng_14_503_1234567_hw.zip", "red_7_15_504_hw.zip"],
            ["canvas-13", "canvas-14", "canvas-15"],
        ),
        (
            ["lee_13_502_hw.zip", "ng_14_503_hw.zip", "by mail.zip"],
            ["by-mail", "canvas-13", "canvas-14"],
        ),
        (["submissions/lee_13_502_hw.zip"], ["canvas-13"]),
    ],
)
def test_whose_upload_it_is(course, names, students):
    collected(course, dict.fromkeys(names, zipped(WORK)))
    assert course.students() == students


def test_an_id_stays_with_its_student(course):
    collected(course, {"Ann Lee.zip": zipped({CODE: b"# one"}), "ann-lee.zip": zipped(WORK)})
    collected(course, {"ann-lee.zip": zipped({CODE: b"# two"})})
    assert code_of(course) == {"ann-lee": b"# one", "ann-lee~2": b"# two"}
    assert "another student" in collected(course, {"ann  lee.zip": zipped(WORK)})
    assert code_of(course)["ann-lee"] == b"# one"


def test_tars_are_read_and_other_archives_are_counted(course):
    said = collected(course, {"ann.tar.gz": tarred(WORK), "bo.rar": b"Rar!", "cy.7z": b"7z"})
    assert code_of(course) == {"ann": b"# mine"} and "Collected 1 of 3" in said
    assert "bo: NOT COLLECTED: bo.rar is neither a zip nor a tar" in said
    assert totals(course)["cy"] == "not_graded"


def test_an_anonymous_download_is_explained_at_once(course):
    said = collected(course, {"anon_Ab3xZ_500_hw.zip": zipped(WORK)})
    assert "turn off anonymous grading" in said and course.students() == ["canvas-anon-Ab3xZ"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="Needs a device that is always full")
def test_a_full_disk_is_named_and_no_old_total_goes_out(course, monkeypatch):
    collected(course, {"ann.zip": zipped({CODE: STUBS[CODE]})})
    with monkeypatch.context() as patch:
        patch.setattr(collect, "write_files", lambda *_: Path("/dev/full").write_bytes(b"x"))
        said = collected(course, {"ann.zip": zipped(WORK)}, status=1)
    assert "No space left" in said and str(course.origin_file("ann").parent) in said
    assert "cut short" in run(course, "export") and b"raise" in code_of(course)["ann"]
    collected(course, {"ann.zip": zipped(WORK)})
    assert code_of(course) == {"ann": b"# mine"} and "cut short" not in run(course, "export")

    (course.root / "gradebook.db").write_text("not a database, " * 99)
    assert "gradebook.db" in collected(course, {"ann.zip": zipped(WORK)}, status=1)
