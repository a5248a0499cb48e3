"""Render many mesh files to folders of views, on every core, resuming where a run stopped."""

import hashlib
import io
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
from PIL import Image

from data_scripts.progress import progress_bar
from data_scripts.store import DataError

SUFFIXES = frozenset({".glb", ".obj", ".off", ".ply", ".stl"})
MAX_MESH_BYTES = 500 * 2**20
SIDE = 128
VERSION = 1  # raise it when the views change, so that rendered ones are not reused


class Rendered(NamedTuple):
    mesh: PurePath
    views: str  # a folder's name
    problem: str  # empty unless the mesh is broken


def require_size(mesh: PurePath, size: int) -> None:
    if size > MAX_MESH_BYTES:
        raise DataError(f"{mesh} is over the limit of {MAX_MESH_BYTES >> 20} MB a mesh.")


def read_mesh(content: bytes, suffix: str) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and triangles."""
    import trimesh

    mesh = trimesh.load(io.BytesIO(content), suffix.lower()[1:], force="mesh", process=False)
    return np.asarray(mesh.vertices), np.asarray(mesh.faces)  # type: ignore[attr-defined]


def _render_one(name: PurePath, content: bytes, rig: str, store: Path) -> Rendered:
    from data_scripts.render import cameras, render

    digest = hashlib.sha256(content).hexdigest()[:20]
    target = store / f"{digest}-{rig}-{VERSION}"
    if not target.is_dir():
        try:
            views = cameras(rig, np.random.default_rng(int(digest, 16)))
            images = render(*read_mesh(content, name.suffix), views, SIDE)
        except Exception as error:  # trimesh's parsers fail in every way
            return Rendered(name, "", str(error) or type(error).__name__)
        partial = store / f".{hashlib.sha256(bytes(name)).hexdigest()[:20]}"
        partial.mkdir(exist_ok=True)
        for number, image in enumerate(images):
            Image.fromarray(image).save(partial / f"{number:02d}.png", compress_level=1)
        try:
            partial.rename(target)
        except OSError:
            if not target.is_dir():  # else an identical mesh got there first
                raise
            shutil.rmtree(partial)
    return Rendered(name, target.name, "")


def render_all(meshes: Iterable[tuple[PurePath, bytes]], rig: str, store: Path) -> list[Rendered]:
    """Give each mesh a folder in `store`, named by its content. Broken ones are named on stderr."""
    from joblib import Parallel, delayed

    store.mkdir(parents=True, exist_ok=True)
    jobs = (delayed(_render_one)(name, content, rig, store) for name, content in meshes)
    results = Parallel(n_jobs=-1, return_as="generator")(jobs)
    done = sorted(progress_bar(results, unit=" meshes"))
    for result in done:
        if result.problem:
            print(f"Skipped the broken mesh {result.mesh}: {result.problem}", file=sys.stderr)
    return done
