"""ModelNet10 and ModelNet40 (Wu et al. 2015, Princeton; for academic research only), as views."""

import json
import shutil
from pathlib import Path, PurePath
from typing import NamedTuple

from data_scripts.meshes import render_all, require_size
from data_scripts.sources import install_from_first, read_files
from data_scripts.store import DataError, data_folder


class Edition(NamedTuple):
    url: str
    sha256: str
    meshes: int
    classes: frozenset[str]


_TEN = "bathtub bed chair desk dresser monitor night_stand sofa table toilet"
_THIRTY_MORE = """airplane bench bookshelf bottle bowl car cone cup curtain door flower_pot
glass_box guitar keyboard lamp laptop mantel person piano plant radio range_hood sink stairs stool
tent tv_stand vase wardrobe xbox"""
EDITIONS = {
    "modelnet10": Edition(
        "https://3dvision.princeton.edu/projects/2014/3DShapeNets/ModelNet10.zip",
        "9d8679435fc07d1d26f13009878db164a7aa8ea5e7ea3c8880e42794b7307d51",
        4_899,
        frozenset(_TEN.split()),
    ),
    "modelnet40": Edition(
        "http://modelnet.cs.princeton.edu/ModelNet40.zip",
        "42dc3e656932e387f554e25a4eb2cc0e1a1bd3ab54606e2a9eae444c60e536ac",
        12_311,
        frozenset(f"{_TEN} {_THIRTY_MORE}".split()),
    ),
}


def index_file(name: str) -> Path:
    """A JSON list of [split, class, folder of views]. It is written last, whole or not at all."""
    return data_folder() / name / "index.json"


def install(name: str, source: Path | None = None, rig: str = "ring") -> Path:
    """Render the meshes of `source`, or else download them unless the set is already there."""
    edition = EDITIONS[name]
    if source is not None:
        _install_from(name, source, rig)
    elif not _is_whole(name, rig):
        install_from_first([edition.url], lambda got: _install_from(name, got, rig), edition.sha256)
    return index_file(name).parent


def _is_whole(name: str, rig: str) -> bool:
    objects = json.loads(index_file(name).read_text()) if index_file(name).is_file() else []
    return sum(f"-{rig}-" in views for _, _, views in objects) == EDITIONS[name].meshes


def _split_and_class(mesh: PurePath) -> tuple[str, str]:
    """From class/train/x.off or train/class/x.off."""
    inner, outer = mesh.parent.name.lower(), mesh.parent.parent.name.lower()
    return (inner, outer) if inner in ("train", "test") else (outer, inner)


def _install_from(name: str, source: Path, rig: str) -> None:
    def is_mesh(path: PurePath, size: int) -> bool:
        if path.suffix.lower() != ".off" or path.name.startswith("."):
            return False
        split, label = _split_and_class(path)
        if split not in ("train", "test") or label not in EDITIONS[name].classes:
            raise DataError(f"{path} is not in CLASS/train/ or CLASS/test/ of a class of {name}.")
        require_size(path, size)
        return True

    store = index_file(name).parent
    rendered = render_all(read_files(source, is_mesh), rig, store)
    objects = [[*_split_and_class(r.mesh), r.views] for r in rendered if not r.problem]
    if {split for split, _, _ in objects} != {"train", "test"}:
        raise DataError(
            f"{source.name} needs both training and test meshes of {name}, as .off files."
        )
    partial = index_file(name).with_suffix(".new")
    partial.write_text(json.dumps(objects))
    partial.replace(index_file(name))
    used = {views for _, _, views in objects}
    for folder in store.iterdir():
        if folder.is_dir() and folder.name not in used:
            shutil.rmtree(folder)
