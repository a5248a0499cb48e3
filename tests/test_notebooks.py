import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from autograder.files import PROJECT
from scenelab.errors import ScenelabError
from scenelab.workspace.files import write_files
from tests.helpers import need, need_library
from tests.shipped import NOTEBOOKS, STUBS, tasks_in


def execute(name, folder):
    notebook = nbformat.read(PROJECT / "notebooks" / f"{name}.ipynb", 4)
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": folder}}).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def need_weights(name):
    need_library("timm")
    from scenelab import networks

    try:
        networks.pretrained(networks.DINO_V2 if "deep" in name else networks.RESNET_34)
    except ScenelabError as error:
        need(False, f"pretrained weights ({error})")


@pytest.fixture(autouse=True)
def few_examples(monkeypatch):
    monkeypatch.setenv("SCENELAB_QUICK", "1")


LATER = [pytest.param(name, marks=pytest.mark.slow) for name in NOTEBOOKS[:2:-1]]


@pytest.mark.parametrize("name", [*LATER, *NOTEBOOKS[:3]])
def test_runs_against_the_reference(name, solved):
    tasks = tasks_in([name])
    if any(task.needs_torch for task in tasks):
        need_weights(name)
    outputs = execute(name, solved)
    printed = "".join(output.get("text", "") for output in outputs)
    assert all(f"{task.id}: all " in printed for task in tasks)
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= max(1, len(tasks))
    assert not [output.text for output in outputs if output.get("name") == "stderr"]


def test_run_all_on_the_stubs_names_the_next_task_in_one_line(tmp_path):
    write_files(tmp_path, STUBS)
    with pytest.raises(CellExecutionError) as stopped:
        execute("01_tiny_images", tmp_path)
    assert "Next: write get_tiny_images in student_code/tiny_images.py" in str(stopped.value)
    assert "Traceback" not in str(stopped.value)
