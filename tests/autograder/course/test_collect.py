import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course import placing
from autograder.course.collect import collect
from autograder.course.placing import Refused, place
from autograder.course.standings import read_standings
from autograder.course.submissions import read_code
from autograder.course.uploads import File
from autograder.jobs import write_files
from scenelab.errors import ScenelabError
from tests.helpers import zipped

CODE, NOTEBOOK = "student_code/tiny_images.py", "01_tiny_images.ipynb"
WORK = {CODE: b"# mine", NOTEBOOK: b"{}"}


def placed(files):
    return place([File(path, len(data), lambda d=data: d) for path, data in files.items()])


def under(prefix, files=WORK):
    return {prefix + name: data for name, data in files.items()}


def collected(course, files):
    (course.root / "download.zip").write_bytes(zipped(files))
    return "\n".join(collect(course, course.root / "download.zip"))


def code_of(course):
    return {s: (course.folder("submitted", s) / CODE).read_bytes() for s in course.students()}


@pytest.mark.parametrize(
    "files",
    [
        {"a.zip": zipped(WORK)},
        {"a.ZIP": zipped(under("hw 1/final/"))},
        {"a.zip": zipped({"inner.zip": zipped(under("x/"))})},
        {"a.zip": zipped({name.replace("/", "\\"): data for name, data in WORK.items()})},
        {"tiny_images-1.py": b"# mine", "01_tiny_images (1).ipynb": b"{}"},
        {"tiny_images.py": b"# old", "Tiny_Images-2.py": b"# mine", NOTEBOOK: b"{}"},
        WORK | under("__MACOSX/") | {f".ipynb_checkpoints/{NOTEBOOK}": b"", "scenelab/x.py": b""},
    ],
)
def test_what_students_send(files):
    result = placed(files)
    assert (result.files, result.left_out) == (WORK, [])


def test_nothing_is_dropped_silently():
    result = placed(WORK | {"report.pdf": b"", f"old/{CODE}": b"# old"})
    assert result.left_out == ["report.pdf"] and f"not old/{CODE}" in result.notes[0]


@pytest.mark.parametrize(
    ("upload", "words"),
    [
        (zipped({"../../x.py": b""}), "outside"),
        (zipped({"/etc/x.py": b""}), "outside"),
        (zipped({"1.zip": zipped({"2.zip": zipped({"3.zip": zipped(WORK)})})}), "nested"),
        (zipped({CODE: bytes(2**21)}), "unpacks to over"),
        (zipped(WORK)[:-30], "damaged"),
    ],
    ids=["parent", "absolute", "nested", "large", "cut"],
)
def test_refusals(upload, words, monkeypatch):
    monkeypatch.setattr(placing, "MAX_MB", 1)
    with pytest.raises(Refused, match=words):
        placed({"a.zip": upload})


parts = st.sampled_from(
    ["..", ".", "", "a", "C:", "student_code", "x.py", "student_code.py", "é.ipynb"]
)


@given(st.lists(st.lists(parts, min_size=1, max_size=4).map("/".join), max_size=4))
def test_no_name_lands_outside(names):
    try:
        files = placed({"a.zip": zipped(dict.fromkeys(filter(None, names), b""))}).files
    except Refused:
        return
    assert not any({"", ".", ".."} & set(name.split("/")) for name in files)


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
    assert read_code(course.folder("submitted", "canvas-15"))[CODE] == b"# repaired"
    assert "Not collected" not in str(read_standings(course)[-1].attention)

    assert "replaces" in collected(course, {"lijun_11_600_hw.zip": zipped({CODE: b"# new"})})
    assert "later upload" in collected(course, {"lijun_11_500_hw.zip": zipped(WORK)})
    assert read_code(course.folder("submitted", "canvas-11"))[CODE] == b"# new"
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
    list(collect(course, tmp_path / "zips"))
    assert code_of(course) == dict.fromkeys(
        ["moodle-7", "moodle-8", "moodle-9", "josé-r", "josé-r~2", "bo"], b"# mine"
    )
    with pytest.raises(ScenelabError, match="one submission"):
        collected(course, WORK)
