
from autograder.course.standings import read_standings
from autograder.course.submissions import Submission
from scenelab.workspace.files import write_files
from tests.helpers import collected, run, zipped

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
    standings = {s.id: s for s in read_standings(course)}
    assert [name for name, s in standings.items() if s.late] == ["canvas-12"]
    assert standings["canvas-14"].status == standings["canvas-15"].status == "not_graded"

    write_files(course.folder("submitted", "canvas-15"), {"tiny_images.py": b"# repaired"})
    assert "repair is kept" in collected(course, {"linker_15_link.html": b""})
    assert Submission(course.folder("submitted", "canvas-15")).code[CODE] == b"# repaired"
    assert "Not collected" not in str(read_standings(course)[-1].attention)

    assert "replaces" in collected(course, {"lijun_11_600_hw.zip": zipped({CODE: b"# new"})})
    assert "later upload" in collected(course, {"lijun_11_500_hw.zip": zipped(WORK)})
    assert Submission(course.folder("submitted", "canvas-11")).code[CODE] == b"# new"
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
