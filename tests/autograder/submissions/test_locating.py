"""Finding the work in whatever a student uploads."""

import io
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.submissions import archives
from autograder.submissions.archives import Refused
from autograder.submissions.locating import locate_work
from scenelab.workspace.files import contents, file_of
from tests.helpers import tarred, zipped
from tests.shipped import SHIPPED, STUBS

CODE, NOTEBOOK = "student_code/tiny_images.py", "01_tiny_images.ipynb"
WORK = {CODE: b"# mine", NOTEBOOK: b"{}"}
OLD = {CODE: b"# old"}
STUB = STUBS["student_code/tiny_images.py"]
WINDOWS_STUBS = {
    path.partition("/")[2]: stub.replace(b"\n", b"\r\n") for path, stub in STUBS.items()
}


def located(files):
    """As an LMS delivers them, with no order but that of their names."""
    return locate_work(
        [file_of(*entry) for entry in files.items()], SHIPPED, dict.fromkeys(files, 0)
    )


def under(prefix, files=WORK):
    return {prefix + name: data for name, data in files.items()}


CASES = {
    "a zip": {"a.zip": zipped(WORK)},
    "a tar": {"a.tar.gz": tarred(under("./"))},
    "wrapper folders": {"a.ZIP": zipped(under("hw 1/final/"))},
    "a zip in a zip": {"a.zip": zipped({"inner.zip": zipped(under("x/"))})},
    "backslashes": {"a.zip": zipped({n.replace("/", "\\"): data for n, data in WORK.items()})},
    "loose and renamed": {"tiny_images-1.py": b"# mine", "01_tiny_images (1).ipynb": b"{}"},
    "loose and later": {"tiny_images.py": b"# old", "Tiny_Images-2.py": b"# mine", NOTEBOOK: b"{}"},
    "loose with a duplicate": {
        "tiny_images.py": b"# mine",
        "tiny_images-Copy1.py": b"# old",
        NOTEBOOK: b"{}",
    },
    "clutter": {"a.zip": zipped(WORK | under("__MACOSX/") | {"scenelab/pipelines/mvcnn.py": b""})},
    "a later zip": {"a.zip": zipped(OLD), "a-1.zip": zipped(WORK)},
    "two zips": {"code.zip": zipped({CODE: b"# mine"}), NOTEBOOK: b"{}"},
    "a fix beside the zip": {"a.zip": zipped(WORK | OLD), "tiny_images.py": b"# mine"},
    "a stub beside the zip": {"a.zip": zipped(WORK), "tiny_images.py": STUB},
    "a duplicate": {"a.zip": zipped(WORK | {"student_code/tiny_images-Copy1.py": b"# old"})},
    "a numbered copy": {"a.zip": zipped(WORK | {"student_code/tiny_images-2.py": b"# old"})},
    "only a copy": {
        "a.zip": zipped({"Student_Code (1)/Tiny_Images.py": b"# mine", NOTEBOOK: b"{}"})
    },
    "a copy of the package": {
        "a.zip": zipped(WORK | {"student_code (1)/tiny_images.py": b"# old"})
    },
    "a stray module": {"a.zip": zipped(WORK | {"tiny_images.py": b"# old"})},
    "a backup": {"a.zip": zipped(WORK | under("backup-2027-01-02/", OLD))},
    "a backup beside": {"a.zip": zipped(under("hw/") | under("hw backup/", OLD))},
    "an enclosed zip": {"a.zip": zipped(WORK | {"submission (1).zip": zipped(OLD)})},
    "work below stubs": {
        "a.zip": zipped(under("student_code/", WINDOWS_STUBS) | under("scenelab/"))
    },
    "a shallower backup": {"a.zip": zipped(under("hw/scenelab/") | under("old/", OLD))},
    "flat modules": {"student_code.zip": zipped({"tiny_images.py": b"# mine", NOTEBOOK: b"{}"})},
    "half a data set": {"a.zip": zipped(WORK), "scenes.zip": zipped(OLD)[:-30]},
}


@pytest.mark.parametrize("case", CASES)
def test_what_students_send(case):
    files = contents(located(CASES[case]).work.files)
    assert {path: files.get(path) for path in WORK} == WORK


def test_a_later_module_counts_though_it_keeps_the_stubs_raise():
    later = STUB.replace(b"# YOUR CODE HERE", b"return 1")
    result = located(
        {"a.zip": zipped(WORK), "tiny_images.py": later, "b.zip": zipped({"c.pdf": b""})}
    )
    assert result.work.code[CODE].read() == later and not result.work.left_out
    assert result.notes == ["Used tiny_images.py, not the one in a.zip/."]


def test_what_is_passed_over_is_named_and_documents_are_kept():
    result = located({"a.zip": zipped(under("hw/") | {"report.pdf": b"", f"hw/old/{CODE}": b"#"})})
    assert list(result.work.documents) == ["elsewhere/a.zip/report.pdf"]
    assert "not a.zip/hw/old/student_code" in result.notes[0]


@pytest.mark.parametrize(
    ("name", "upload", "words"),
    [
        ("a.zip", zipped({"../../x.py": b""}), "outside"),
        ("a.tgz", tarred({"/etc/x.py": b""}), "outside"),
        ("a.zip", zipped({"1.zip": zipped({"2.zip": zipped({"3.zip": zipped(WORK)})})}), "nested"),
        ("a.tgz", tarred({CODE: bytes(2**21)}), "unpacks to over"),
        ("a.zip", zipped(WORK)[:-30], "a.zip is damaged"),
        ("a.rar", b"Rar!", "a.rar is neither"),
        ("a.zip", zipped(under("monday/") | under("friday/", OLD)), "could be the final code"),
    ],
    ids=["parent", "absolute", "nested", "large", "cut", "rar", "ambiguous"],
)
def test_refusals(name, upload, words, monkeypatch):
    monkeypatch.setattr(archives, "MAX_MB", 1)
    with pytest.raises(Refused, match=words):
        located({name: upload})


def test_an_earlier_zip_never_stands_in_for_a_damaged_later_one():
    with pytest.raises(Refused, match=r"hw-1\.zip is damaged"):
        located({"hw.zip": zipped(OLD), "hw-1.zip": zipped(WORK)[:-30]})


def test_a_link_in_a_tar_is_not_followed():
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        link = tarfile.TarInfo(CODE)
        link.type, link.linkname = tarfile.SYMTYPE, __file__
        archive.addfile(link)
    assert not located({"a.tar": content.getvalue()}).work.has_code


parts = st.sampled_from(
    ["..", ".", "", "a", "C:", "student_code", "x.py", "student_code.py", "é.ipynb"]
)


@given(st.lists(st.lists(parts, min_size=1, max_size=4).map("/".join), max_size=4))
def test_no_name_lands_outside(names):
    try:
        files = located({"a.zip": zipped(dict.fromkeys(filter(None, names), b""))}).work.files
    except Refused:
        return
    assert not any({"", ".", ".."} & set(name.removesuffix("/").split("/")) for name in files)
