"""The files that describe the project agree with one another."""

import tomllib
from importlib.util import find_spec

import nbformat
import pytest

from autograder import guides, reference
from autograder.catalogue import entries
from autograder.files import HIDDEN_CHECKS, PROJECT, REFERENCE
from autograder.settings import Settings
from scenelab.answers import grade_id
from scenelab.checks.runner import PUBLIC_CHECKS, check_files
from scenelab.tasks import NOTEBOOKS, QUESTIONS, TASK_OF_FUNCTION, TASKS

PYPROJECT = tomllib.loads((PROJECT / "pyproject.toml").read_text())


def test_every_file_asks_for_the_same_python():
    version = (PROJECT / ".python-version").read_text().strip()
    assert f"python={version}\n" in (PROJECT / "environment.yml").read_text()
    assert PYPROJECT["project"]["requires-python"] == f">={version}"


def test_every_package_is_installed_but_student_code():
    found = {
        ".".join(file.parent.relative_to(PROJECT).parts)
        for top in ("autograder", "data_scripts", "scenelab")
        for file in (PROJECT / top).rglob("__init__.py")
    }
    assert set(PYPROJECT["tool"]["setuptools"]["packages"]) == found | {"autograder.project"}


def test_required_work_is_worth_100_points():
    assert Settings().required_points == 100


def test_no_function_shares_a_name_with_a_module():
    assert not set(TASK_OF_FUNCTION) & {file.stem for file in REFERENCE.glob("*.py")}


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_task_comes_with_its_evidence(task):
    assert all(f.is_file() for d in (PUBLIC_CHECKS, HIDDEN_CHECKS) for f in check_files(d, [task]))
    wrong, valid = ([e for e in entries(kind) if e.task == task] for kind in ("wrong", "valid"))
    assert len(wrong) >= 3 and len(valid) >= 4 - (not find_spec("cyvlfeat"))
    assert all(entry.says for entry in wrong)
    source = (REFERENCE / f"{task.module}.py").read_text()
    for entry in wrong + valid:
        compile(entry.apply(source), entry.name, "exec")
    assert len(guides.hints(task.id)) >= 2
    assert set(task.builds_on) <= set(list(TASKS)[: list(TASKS).index(task.id)])
    for data in ("scenes", "practice"):
        assert bool(Settings(data=data).pass_mark(task)) == bool(task.accuracy_share)
    if not task.needs_torch:
        assert all(getattr(reference, name).__doc__ for name in task.functions)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_notebook_is_a_clean_lesson_with_its_grade_cells(name):
    notebook = nbformat.read(PROJECT / "notebooks" / f"{name}.ipynb", 4)
    nbformat.validate(notebook)
    cells = notebook.cells
    assert "**Aims.**" in cells[0].source and "**Run time.**" in cells[0].source
    assert cells[-1].source.startswith("## References")
    assert not any(cell.get("outputs") for cell in cells)
    wanted = [item.id for item in (TASKS | QUESTIONS).values() if item.notebook == name]
    assert sorted(filter(None, map(grade_id, cells))) == sorted(wanted)
    assert all(guides.model_answer(id_).rubric for id_ in wanted if id_ in QUESTIONS)
