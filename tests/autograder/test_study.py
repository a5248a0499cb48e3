import re

import pytest
from nbclient import NotebookClient
from nbformat import v4

from autograder import study
from autograder.demo import answer_questions
from scenelab import lesson
from scenelab.checking.summary import PublicResults
from scenelab.datasets import load_dataset
from scenelab.workspace.files import write_files
from scenelab.workspace.folder import Workspace
from scenelab.workspace.work import work_in
from tests.helpers import FIRST, NOTEBOOK, SECOND, scenelab, with_entries
from tests.shipped import NOTEBOOKS, SHIPPED, tasks_in


def test_start_never_overwrites(tmp_path):
    scenelab("start", folder := tmp_path / "à moi")
    (folder / "student_code/mvcnn.py").write_text("mine")
    (folder / "notebooks/00_start.ipynb").unlink()
    assert "Added 1 files" in scenelab("start", folder)
    assert (folder / "student_code/mvcnn.py").read_text() == "mine"


def test_hints_come_one_at_a_time_and_a_solution_is_one_tasks(capsys):
    study.hint("gist")
    study.hint("gist")
    assert re.findall(r"Hint \d", capsys.readouterr().out) == ["Hint 1", "Hint 2"]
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


def test_a_loan_lasts_and_shows_until_it_is_given_back(tmp_path, monkeypatch, capsys):
    study.lay_out_workspace(tmp_path)
    monkeypatch.chdir(tmp_path / "notebooks")
    paths = load_dataset("practice").train_paths[:2]
    scenelab("borrow", "tiny_images")  # in a process that then ends
    lesson.check("tiny_images")
    assert lesson.student.get_tiny_images(paths).shape == (2, 256)
    lesson.wrap_up(NOTEBOOK)
    assert re.search(r"tiny_images +borrowed; your own: not started", capsys.readouterr().out)
    assert not any("borrowed" in path for path in work_in(tmp_path, SHIPPED).files)
    scenelab("give-back", "tiny_images")
    with pytest.raises(lesson.Stop, match="Next: write get_tiny_images"):
        lesson.student.get_tiny_images(paths)


def test_the_progress_names_the_questions_that_are_open(solved, monkeypatch, capsys):
    study.lay_out_workspace(solved)
    monkeypatch.chdir(solved / "notebooks")
    lesson.wrap_up(NOTEBOOK)
    assert f"Next: answer {FIRST}, {SECOND}," in capsys.readouterr().out
    answer_questions(solved / "notebooks", "An answer.")
    lesson.wrap_up(NOTEBOOK)
    said = capsys.readouterr().out
    assert re.search(f"{FIRST} +answered", said) and "Next" not in said
    (solved / "student_code/tiny_images.py").write_text("")
    lesson.wrap_up(NOTEBOOK)
    assert "Next: write get_tiny_images" in capsys.readouterr().out


def test_the_notebooks_commands_work_in_a_workspace(tmp_path, monkeypatch):
    study.lay_out_workspace(tmp_path)
    monkeypatch.setenv("PATH", "/bin")  # so with neither run.py nor a `scenelab` to be found
    cells = ["import scenelab.lesson", "%scenelab hint kmeans 2"]
    notebook = v4.new_notebook(cells=list(map(v4.new_code_cell, cells)))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "notebooks"}}).execute()
    assert "Hint 2 of 3 for kmeans" in "".join(out.text for out in notebook.cells[1].outputs)


def test_the_next_step_names_the_one_function_that_is_wrong(tmp_path):
    write_files(tmp_path, with_entries("moves_to_the_median"))
    results = PublicResults(Workspace.at(tmp_path), SHIPPED.find_tasks(["kmeans"]))
    assert results.next_step().startswith("Next: fix update_centres in ")
