"""`run --save` and `predict`."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from safetensors.numpy import save_file

from autograder import reference
from scenelab import checkpoints
from scenelab.datasets import load_dataset, load_objects
from scenelab.errors import ScenelabError
from scenelab.metrics import mean_accuracy
from scenelab.models.file import FORMAT, Facts, Model, read_model, write_model
from scenelab.models.inputs import examples_at
from scenelab.models.methods import METHODS, fit_model, model_scores
from scenelab.pipelines import PIPELINES
from tests.helpers import need_library, scenelab
from tests.test_notebooks import need_weights

SLOW = "deep", "fisher", "multiview-bow"


def facts_of(pipeline, classes=("a", "b"), from_meshes=False):
    return Facts(pipeline=pipeline, classes=list(classes), from_meshes=from_meshes, code="")


def predictions(*words, cwd=None):
    return json.loads(scenelab("predict", *words, "--json", cwd=cwd))


def two_classes(data):
    kept = data.classes[1:3]
    train, test = (
        [(path, label) for path, label in zip(*split, strict=True) if label in kept]
        for split in ((data.train_paths, data.train_labels), (data.test_paths, data.test_labels))
    )
    names = "train_paths", "train_labels", "test_paths", "test_labels"
    columns = map(list, (*zip(*train, strict=True), *zip(*test, strict=True)))
    return replace(data, **dict(zip(names, columns, strict=True)))


@pytest.mark.parametrize(
    "pipeline",
    [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in METHODS],
)
def test_a_model_read_back_labels_as_its_pipeline_does(tmp_path, pipeline):
    if pipeline == "deep":
        need_weights("deep")
    data = two_classes(
        PIPELINES[pipeline].load("hard-plugs" if "view" in pipeline else "practice").first(5)
    )
    write_model(fit_model(reference, data, facts_of(pipeline, data.classes)), tmp_path / "m")
    scores = model_scores(reference, read_model(tmp_path / "m"), data.test_paths)
    expected = PIPELINES[pipeline].predict(reference, data)
    assert [data.classes[i] for i in scores.argmax(axis=1)] == list(expected)


def test_a_saved_model_gives_the_same_labels_in_a_new_process(solved):
    data, file = load_dataset("practice"), solved / "my model.safetensors"
    words = "run", "bow-svm", "--data", "practice", "--json", "--save", file
    reported = json.loads(scenelab(*words, cwd=solved))["accuracy"]
    rows = predictions(file, Path(data.test_paths[0]).parents[1], cwd=solved)
    assert [row["path"] for row in rows] == data.test_paths
    assert mean_accuracy(data.test_labels, [row["label"] for row in rows]) == reported > 0.8
    header, line = scenelab("predict", file, data.test_paths[0], cwd=solved).splitlines()
    assert header.split()[:3] == ["Path", "Label", "Score"] and rows[0]["label"] in line.split()[1]
    assert "trained on images" in scenelab("predict", file, "student_code", cwd=solved, status=1)


@pytest.fixture
def shapes(tmp_path, empty_data):
    for n in range(6):
        meshes = {
            "box": trimesh.creation.box((1, 2, n + 1)),
            "cone": trimesh.creation.cone(1, n + 1),
        }
        for name, mesh in meshes.items():
            (tmp_path / "shapes" / name).mkdir(parents=True, exist_ok=True)
            mesh.export(tmp_path / "shapes" / name / f"{n}.stl")
    return tmp_path / "shapes"


@pytest.mark.slow
@pytest.mark.parametrize("pipeline", ["multiview-bow", "mvcnn"])
def test_a_model_of_meshes_labels_meshes_in_a_new_process(shapes, pipeline):
    need_weights(pipeline)
    file = shapes.parent / "model"
    scenelab("run", pipeline, "--solution", "reference", "--data", shapes, "--save", file)
    rows = predictions(file, shapes / "box", shapes / "cone/0.stl")
    assert [row["label"] for row in rows] == ["box"] * 6 + ["cone"]
    assert sum(rows[0]["scores"].values()) == pytest.approx(1, abs=1e-4)


@pytest.mark.slow
def test_an_interrupted_training_resumes_and_says_how_long_is_left(shapes, monkeypatch, capsys):
    need_library("torch")
    need_weights("mvcnn")
    from scenelab.pipelines import mvcnn

    batches = []

    def augment(views):
        batches.append(len(views))
        if len(batches) == 3:
            raise KeyboardInterrupt
        return views[:, :3]

    monkeypatch.setattr(checkpoints, "_SECONDS_BETWEEN_REPORTS", 1e-9)
    data, recipe = (
        load_objects(str(shapes)),
        mvcnn.FOR_MESHES._replace(fine_epochs=5, augment=augment),
    )
    with pytest.raises(KeyboardInterrupt):
        mvcnn.trained_model(reference, data, recipe)
    mvcnn.trained_model(reference, data, recipe)
    said = capsys.readouterr().err
    assert len(batches) == 3 + 3 and "Resuming" in said and "min left" in said
    assert not list(checkpoints.place_for(data).parent.iterdir())


def test_objects_are_found_in_folders_and_among_flat_files(tmp_path):
    view = Path(load_dataset("practice").train_paths[0])
    names = ["one/0.jpg", "one/1.jpg", "one/masks/0.jpg", "many/a/x_1.jpg", "many/b/x_1.jpg"]
    for name in [*names, *(f"flat/{o}_v{v}.jpg" for o in "pq" for v in "12")]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        view.copy(tmp_path / name)
    asked = [tmp_path / name for name in ("one", "many", "flat", "flat/q_v2.jpg")]
    found = [
        path.relative_to(tmp_path).as_posix() for path in examples_at(asked, facts_of("mvcnn"))
    ]
    assert found == ["one", "many/a", "many/b", "flat/p_v1.jpg", "flat/q_v1.jpg"]


class Trap:
    def __reduce__(self):
        return open, ("sprung", "w")


def flipped(content):
    return content[:-1] + bytes([content[-1] ^ 1])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda content: content[:-9], "cut short"),
        (lambda content: b"", "not a model"),
        (lambda content: pickle.dumps(Trap()), "not a model"),
        (flipped, "is damaged"),
        (lambda content: content.replace(b"bow-svm", b"pyramid"), "is damaged"),
        (lambda content: content.replace(b'":%d,' % FORMAT, b'":9,'), "a later scenelab"),
    ],
)
def test_a_damaged_or_foreign_file_gets_a_clear_error(tmp_path, monkeypatch, spoil, words):
    monkeypatch.chdir(tmp_path)
    write_model(Model(facts_of("bow-svm"), {"words": np.ones((9, 9))}), file := tmp_path / "model")
    file.write_bytes(spoil(file.read_bytes()))
    with pytest.raises(ScenelabError, match=words):
        read_model(file)
    assert not Path("sprung").exists()


def test_someone_elses_weights_are_not_taken_for_a_model(tmp_path):
    save_file({"weight": np.ones(3)}, tmp_path / "model.safetensors")
    assert "not a model" in scenelab("predict", tmp_path / "model.safetensors", ".", status=1)
