import inspect

import pytest

from scenelab import lesson
from scenelab.datasets import load_dataset
from scenelab.workspace.files import write_files
from scenelab.workspace.folder import Workspace
from scenelab.workspace.loading import StudentCode
from scenelab.workspace.work import work_in
from tests.shipped import SHIPPED


def test_edits_are_seen_at_once_even_in_helpers(tmp_path):
    main = b"from my_helper import VALUE\ndef svm_classify(): return VALUE\n"
    for value in (1, 2):  # same size, same second
        write_files(tmp_path, {"student_code.py": main, "my_helper.py": b"VALUE = %d" % value})
        assert StudentCode(tmp_path, SHIPPED).svm_classify() == value


def test_a_broken_module_leaves_the_others_working(tmp_path):
    files = {
        "student_code/__init__.py": b"from .tiny_images import *\nfrom .bag_of_words import *\n",
        "student_code/tiny_images.py": b"def oops(",
        "student_code/bag_of_words.py": b"def svm_classify(): return 7\n",
    }
    write_files(tmp_path, files)
    assert StudentCode(tmp_path, SHIPPED).svm_classify() == 7
    with pytest.raises(SyntaxError):
        StudentCode(tmp_path, SHIPPED).get_tiny_images()


def test_breaking_the_package_does_not_break_inspect(tmp_path):
    """Importing torchvision calls inspect.getsourcefile, which looks at every loaded module."""
    for first_line in (b"", b"import no_such_module"):
        files = {"__init__.py": first_line, "bag_of_words.py": b"def svm_classify(): return 7"}
        write_files(tmp_path / "student_code", files)
        assert StudentCode(tmp_path, SHIPPED).svm_classify() == 7
        assert inspect.getsourcefile(compile("", "nowhere.py", "exec")) in (None, "nowhere.py")


def test_only_the_students_own_files_count(tmp_path):
    own = ["helper.py", "student_code/a.py", "student_code/table.npy", "tools/b.py", "x.jpg"]
    others = ["scenelab/c.py", "LICENSE", ".git/config", "env/pyvenv.cfg", "old/student_code/a.py"]
    write_files(tmp_path, dict.fromkeys([*own, *others], b""))
    (tmp_path / "student_code/link.py").symlink_to(tmp_path / "helper.py")
    assert (
        sorted(path for path in work_in(tmp_path, SHIPPED).files if not path.endswith("/")) == own
    )


def test_a_checkpoint_does_not_outlive_its_code_or_settings(solved, monkeypatch):
    monkeypatch.chdir(solved)
    data = load_dataset("practice")
    first = lesson.checkpoint_file(data, 1)
    assert first == lesson.checkpoint_file(data, 1) != lesson.checkpoint_file(data, 2)
    (solved / "student_code/mvcnn.py").write_text("")
    assert lesson.checkpoint_file(data, 1) != first


def test_a_release_uses_its_own_checks_whatever_their_helpers_are_called(tmp_path):
    files = {"assignment.json": SHIPPED.to_json().encode(), "scenelab/checks/runner.py": b""}
    write_files(tmp_path, files)
    assert Workspace.at(tmp_path).checks == tmp_path / "scenelab/checks"
    (tmp_path / "assignment.json").write_text('{"data": "practice", "notebooks": []}')
    assert Workspace.at(tmp_path).checks == SHIPPED.file("checks")
