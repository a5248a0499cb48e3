import pytest

from autograder import study
from scenelab import lesson
from scenelab.checking.summary import PublicResults
from scenelab.datasets import load_dataset
from scenelab.workspace.folder import Workspace
from tests.helpers import scenelab
from tests.shipped import NOTEBOOKS, tasks_in


def test_start_never_overwrites(tmp_path):
    scenelab("start", folder := tmp_path / "à moi")
    (folder / "student_code/mvcnn.py").write_text("mine")
    (folder / "notebooks/00_start.ipynb").unlink()
    assert "Added 1 files" in scenelab("start", folder)
    assert (folder / "student_code/mvcnn.py").read_text() == "mine"


def test_hints_come_one_at_a_time_and_a_solution_is_one_tasks(capsys):
    study.hint("gist")
    study.hint("gist")
    assert [line[:6] for line in capsys.readouterr().out.splitlines()] == ["Hint 1", "Hint 2"]
    study.solution("svm")
    shown = capsys.readouterr().out
    assert "LinearSVC" in shown and "bincount" not in shown
    assert "Rubric" in scenelab("answer", "q_choosing_k")


@pytest.mark.parametrize("task", tasks_in(NOTEBOOKS[:4]), ids=lambda task: task.id)
def test_a_pasted_solution_passes(task, tmp_path, capsys):
    study.lay_out_workspace(tmp_path)
    study.solution(task.id)
    with (tmp_path / "student_code" / f"{task.module}.py").open("a") as module:
        module.write(capsys.readouterr().out)
    assert not PublicResults(Workspace.at(tmp_path), [task]).unfinished


def test_borrowing_lets_the_notebook_go_on(tmp_path, monkeypatch):
    study.lay_out_workspace(tmp_path)
    monkeypatch.chdir(tmp_path / "notebooks")
    paths = load_dataset("practice").train_paths[:2]
    study.borrow("tiny_images")
    lesson.check("tiny_images")
    assert lesson.student.get_tiny_images(paths).shape == (2, 256)
    study.give_back("tiny_images")
    with pytest.raises(lesson.Stop, match="Next: write get_tiny_images"):
        lesson.student.get_tiny_images(paths)
