"""The files that describe the project agree with one another."""

import json
import re
import tomllib
from importlib.util import find_spec

import nbformat
import pytest

from autograder.assignment import guides
from autograder.authoring import catalogue, parts
from autograder.authoring.leaks import leaks
from autograder.files import PROJECT
from scenelab.assignment import shipped_assignment
from scenelab.workspace.answers import grade_id
from tests.helpers import SEED
from tests.shipped import NOTEBOOKS, SHIPPED, TASKS, shipped, tasks_in

PYPROJECT = tomllib.loads((PROJECT / "pyproject.toml").read_text())


def test_every_file_asks_for_the_same_python():
    version = (PROJECT / ".python-version").read_text().strip()
    assert f"python={version}\n" in (PROJECT / "environment.yml").read_text()
    assert json.loads((PROJECT / ".devcontainer.json").read_text())["image"] == f"python:{version}"
    assert PYPROJECT["project"]["requires-python"] == f">={version}"


def test_every_package_is_installed_but_student_code():
    found = {
        ".".join(file.parent.relative_to(PROJECT).parts)
        for top in ("autograder", "data_scripts", "scenelab")
        for file in (PROJECT / top).rglob("__init__.py")
    }
    assert set(PYPROJECT["tool"]["setuptools"]["packages"]) == found | {"autograder.project"}


def test_required_work_is_worth_100_points():
    assert sum(item.points for item in SHIPPED.items.values() if not item.bonus) == 100


def test_the_shipped_assignment_has_all_its_parts_and_leaks_nothing():
    problems = [*parts.missing_essentials(SHIPPED), *parts.missing_evidence(SHIPPED)]
    assert [*problems, *leaks(SHIPPED, SEED, {})] == []
    assert shipped_assignment().items.keys() == SHIPPED.items.keys()


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_task_comes_with_its_evidence(task):
    wrong, valid = (catalogue.entries(SHIPPED, [task], kind) for kind in ("wrong", "valid"))
    assert len(wrong) >= 3 and len(valid) >= 4 - (not find_spec("cyvlfeat"))
    assert all(entry.says for entry in wrong)
    for entry in wrong + valid:
        compile(entry.apply(SHIPPED.solution_of(task).text), entry.name, "exec")
    assert len(guides.hints(SHIPPED, task.id)) >= 2
    assert set(task.builds_on) <= set(list(TASKS)[: list(TASKS).index(task.id)])
    assert bool(shipped(data="practice").pass_mark(task)) == bool(task.accuracy_share)


def test_the_engine_names_no_task_question_or_notebook():
    ours = [*SHIPPED.items, *SHIPPED.task_of_function, *NOTEBOOKS]
    name = re.compile(rf"\b({'|'.join(ours)})\b")
    folders = [f"scenelab/{part}" for part in ("checking", "cli", "hand_in", "workspace")]
    folders += [f"autograder/{part.name}" for part in (PROJECT / "autograder").glob("[a-z]*/")]
    engine = [PROJECT / "scenelab/assignment.py", PROJECT / "scenelab/lesson.py"]
    for folder in set(folders) - {f"autograder/{part}" for part in ("reference", "hidden")}:
        engine += (PROJECT / folder).rglob("*.py")
    namesakes = re.compile(r"sklearn\.svm|weighted_accuracy")  # a library, and a data set's method
    texts = {file: namesakes.sub("", file.read_text()) for file in engine}
    assert len(engine) > 80 and name.search("find('svm')")
    assert {file: found[0] for file, text in texts.items() if (found := name.search(text))} == {}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_notebook_is_a_clean_lesson_with_its_grade_cells(name):
    notebook = nbformat.read(PROJECT / "notebooks" / f"{name}.ipynb", 4)
    nbformat.validate(notebook)
    cells = notebook.cells
    assert all(f"**{part}" in cells[0].source for part in ("You will learn", "Time.", "You need"))
    ending = "\n".join(cell.source for cell in cells[-5:])
    assert "## What you learned" in ending and "## Papers to read" in ending
    assert cells[-1].source in (f'wrap_up("{name}")', "progress()")
    for later in NOTEBOOKS[NOTEBOOKS.index(name) + 1 :][:1]:
        assert re.search(rf"\*\*Next:\*\* \[.*\]\({later}.ipynb\)", ending)
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    links = set(re.findall(r"\]\(([^)]+)\)", text))
    assert all((PROJECT / "notebooks" / link).is_file() for link in links) and "run.py" not in text
    assert {f"../student_code/{task.module}.py" for task in tasks_in([name])} <= links
    assert not any(cell.get("outputs") for cell in cells)
    wanted = [item.id for item in SHIPPED.items.values() if item.notebook == name]
    assert sorted(filter(None, map(grade_id, cells))) == sorted(wanted)
    assert all(guides.deductions(SHIPPED, id_) for id_ in wanted if id_ not in TASKS)


def test_the_challenge_states_its_own_marks():
    mark = shipped(data="scenes").pass_mark(TASKS["challenge"])
    text = (PROJECT / "notebooks/07_challenge.ipynb").read_text()
    stated = [int(percent) / 100 for percent in re.findall(r"about (\d+)%", text)]
    assert stated == pytest.approx([mark.zero, mark.full, mark.bonus_from], abs=0.01)
