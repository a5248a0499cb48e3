import json

import pytest
import trimesh
from nbclient.exceptions import CellExecutionError

from benchmarks import lessons
from data_scripts import modelnet, plugs
from scenelab.errors import ScenelabError
from scenelab.lesson import load_furniture
from scenelab.workspace.files import write_files
from tests.helpers import need, need_library
from tests.shipped import NOTEBOOKS, STUBS, tasks_in


def execute(name, folder):
    return [out for cell in lessons.execute(name, folder).cells for out in cell.get("outputs", [])]


def assert_promises_are_kept(name, measured):
    promised = [ranges for ranges, _ in lessons.promises(lessons.read_notebook(name))]
    assert promised
    for ranges, figures in zip(promised, measured, strict=True):
        for (low, high), figure in zip(ranges, figures, strict=True):
            assert low <= figure <= high


def need_weights(name):
    need_library("timm")
    from scenelab import networks

    try:
        networks.pretrained(networks.DINO_V2 if "deep" in name else networks.RESNET_18)
    except ScenelabError as error:
        need(False, f"pretrained weights ({error})")


@pytest.fixture(autouse=True)
def few_examples(monkeypatch):
    monkeypatch.setenv("SCENELAB_QUICK", "1")


def install_generated_furniture(folder, monkeypatch):
    """A few boxes in the place of ModelNet10, in a data folder that shares the plugs."""
    installed = plugs.install(name=plugs.HARD)
    monkeypatch.setenv("SCENELAB_DATA", str(folder / "data"))
    boxes = {
        f"{label}/{split}/{n}.off": trimesh.creation.box((1, n, size)).export(file_type="off")
        for size, label in enumerate(("bed", "chair", "desk", "sofa"), 2)
        for n, split in enumerate(("train", "train", "train", "test"), 6)
    }
    write_files(folder / "meshes", {name: text.encode() for name, text in boxes.items()})
    modelnet.install("modelnet10", folder / "meshes")
    plugs.folder(name=plugs.HARD).symlink_to(installed)


def test_without_the_furniture_a_lesson_says_how_to_get_it(empty_data, capsys):
    assert load_furniture(80) is None
    assert "data modelnet10" in capsys.readouterr().out


QUICKEST = NOTEBOOKS[1]
OTHERS = [pytest.param(n, marks=pytest.mark.slow) for n in NOTEBOOKS[::-1] if n != QUICKEST]


@pytest.mark.parametrize("name", [*OTHERS, QUICKEST])
def test_runs_against_the_reference(name, solved, tmp_path, monkeypatch):
    tasks = tasks_in([name])
    if any(task.needs_torch for task in tasks):
        need_weights(name)
    if name == "06_mvcnn":
        install_generated_furniture(tmp_path, monkeypatch)
    outputs = execute(name, solved)
    printed = "".join(output.get("text", "") for output in outputs)
    assert "Quick mode is on" in printed and "ModelNet10 is not installed" not in printed
    assert all(f"{task.id}: all " in printed for task in tasks)
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= max(1, len(tasks))
    assert not [output.text for output in outputs if output.get("name") == "stderr"]


def test_run_all_on_the_stubs_names_the_next_task_in_one_line(tmp_path):
    write_files(tmp_path, STUBS)
    with pytest.raises(CellExecutionError) as stopped:
        execute("01_tiny_images", tmp_path)
    assert "Next: write get_tiny_images in student_code/tiny_images.py" in str(stopped.value)
    assert "%scenelab hint tiny_images" in str(stopped.value)
    assert "Traceback" not in str(stopped.value)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_recorded_figures_lie_in_the_ranges_that_the_text_states(name):
    record = json.loads((lessons.RECORDS / f"{name}.json").read_text())
    assert record["code"] == lessons.code_version(name), f"Run python -m benchmarks.lessons {name}"
    assert_promises_are_kept(name, record["figures"])


@pytest.mark.slow
def test_a_full_run_keeps_the_promises_of_the_text(solved, scenes, monkeypatch):
    name = NOTEBOOKS[2]
    monkeypatch.delenv("SCENELAB_QUICK")
    assert_promises_are_kept(name, lessons.promised_figures(lessons.execute(name, solved)))
