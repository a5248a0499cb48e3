from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from data_scripts import modelnet, plugs
from data_scripts.render import BACKGROUND, cameras, render
from data_scripts.store import DataError
from scenelab.datasets import load_objects
from scenelab.views import view_files
from scenelab.workspace.files import write_files
from tests.helpers import zipped

RNG = np.random.default_rng(0)


def box(*extents, kind="off"):
    text = trimesh.creation.box(extents).export(file_type=kind)
    return text if isinstance(text, bytes) else text.encode()


@given(st.floats(1e-3, 1e3), st.floats(-100, 100), st.integers(0, 99))
def test_views_ignore_scale_place_and_order_of_faces(scale, shift, seed):
    mesh, ring = trimesh.creation.cone(1, 2.1, sections=7), cameras("ring", RNG)
    faces = np.random.default_rng(seed).permutation(mesh.faces)[:, ::-1]
    plain = render(mesh.vertices, mesh.faces, ring, 48).astype(int)
    assert np.mean(abs(plain - render(scale * mesh.vertices + shift, faces, ring, 48)) > 2) < 0.01


def test_silhouettes_have_the_right_area_and_z_is_up():
    ball, pole = trimesh.creation.icosphere(3), trimesh.creation.box((1, 1, 9))
    discs = render(ball.vertices, ball.faces, cameras("cad", RNG), 100) != BACKGROUND
    np.testing.assert_allclose(discs.sum(axis=(1, 2)), [np.pi * 48**2] * 8, rtol=0.02)
    poles = render(pole.vertices, pole.faces, cameras("ring", RNG), 100) != BACKGROUND
    assert len(poles) == 12 and (poles.any(2).sum(1) > 4 * poles.any(1).sum(1)).all()


def test_modelnet_import(tmp_path, empty_data, capsys):
    files = {
        f"ModelNet10/{label}/{split}/{label}_{n}.off": box(1, n, len(label))
        for label in ("bed", "desk")
        for n, split in enumerate(("train", "train", "test"), 1)
    }
    files["ModelNet10/bed/train/joined.off"] = box(5, 1, 1).replace(b"OFF\n", b"OFF")
    files["ModelNet10/bed/train/broken.off"] = b"OFF\n3 1 0\n0 0"
    files["__MACOSX/ModelNet10/bed/train/._bed_1.off"] = b"\0"
    (tmp_path / "m.zip").write_bytes(zipped(files))
    modelnet.install("modelnet10", tmp_path / "m.zip")
    assert "broken.off" in capsys.readouterr().err
    data = load_objects("modelnet10")
    assert data.name == "modelnet10 (partial: 7 of 4,899 meshes)"
    assert data.first(1).from_meshes
    assert Counter(data.train_labels) == {"bed": 3, "desk": 2}
    views = view_files(data.train_paths[0])
    stamps = [view.stat().st_mtime_ns for view in views]
    modelnet.install("modelnet10", tmp_path / "m.zip")  # resumes: nothing is drawn again
    assert len(views) == 12 and stamps == [view.stat().st_mtime_ns for view in views]
    (tmp_path / "m.zip").write_bytes(zipped(files)[:-99])
    with pytest.raises(DataError, match="cut short"):
        modelnet.install("modelnet10", tmp_path / "m.zip")
    assert load_objects("modelnet10") == data


def test_a_folder_of_own_meshes(tmp_path, empty_data):
    kinds = ("obj", "STL", "ply")
    meshes = {
        f"{c}/{n}.{kind}": box(c, n + 1, 1, kind=kind.lower())
        for c in (2, 7)
        for n, kind in enumerate(kinds)
    }
    write_files(tmp_path / "parts", meshes)
    data = load_objects(str(tmp_path / "parts"))
    assert [len(view_files(path)) for path in data.train_paths + data.test_paths] == [12] * 6


@pytest.mark.parametrize(("name", "total"), [("plugs", 79948.66457), ("hard-plugs", 93996.31469)])
def test_the_plugs_that_courses_are_graded_on_never_change(name, total):
    rng = np.random.default_rng(0)
    parts = [plugs.MESHES[name](kind, rng)[0] for kind in list(plugs.COUNTS) * 10]
    assert abs(np.vstack(parts)).sum() == pytest.approx(total, rel=1e-9)


def test_plugs_are_as_described():
    data = load_objects("hard-plugs")
    counts = Counter(data.train_labels + data.test_labels)
    (commonest, _), *_, (rarest, _) = counts.most_common()
    assert counts.total() == 833 and data.weights[rarest] == 80 * data.weights[commonest]
    assert min(Counter(data.test_labels).values()) >= 14
    views = view_files(data.train_paths[0])
    number = int(Path(data.train_paths[0]).name[-3:])
    rng = np.random.default_rng([0, number])
    again, masks = plugs.screenshots(data.train_labels[0], rng, plugs.HARD)
    assert np.array_equal([Image.open(view) for view in views], again) and len(views) == 8
    assert np.array_equal([Image.open(plugs.mask_file(view)) for view in views], masks)
