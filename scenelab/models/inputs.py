"""Find the examples that a saved model is asked about."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from data_scripts import meshes
from scenelab.datasets import views_of_meshes
from scenelab.errors import DataError
from scenelab.folders import files_under
from scenelab.images import SUFFIXES
from scenelab.models.file import Facts
from scenelab.objects import flat_objects, object_folders, view_files
from scenelab.pipelines import PIPELINES
from scenelab.survey import fingerprints


def examples_at(paths: Sequence[Path], facts: Facts) -> dict[Path, Path]:
    """By the path that a user knows it by, each example's path as a pipeline takes it."""
    if missing := [str(path) for path in paths if not path.exists()]:
        raise DataError(f"There is no {', nor '.join(missing)}.")
    if facts.from_meshes:
        files = _files(paths, meshes.SUFFIXES, "meshes")
        views = views_of_meshes(files, Path(facts.pipeline))
        return {file: views[file] for file in files if file in views}
    if not PIPELINES[facts.pipeline].takes_objects:
        return {file: file for file in fingerprints(_files(paths, SUFFIXES, "images"))}
    _files(paths, SUFFIXES, "views")
    objects = list(dict.fromkeys(found for path in paths for found in _objects(path)))
    fingerprints([file for path in objects for file in view_files(path)])
    return {path: path for path in objects}


def _files(paths: Sequence[Path], suffixes: set[str] | frozenset[str], kind: str) -> list[Path]:
    files = []
    for path in paths:
        found = files_under(path, suffixes) if path.is_dir() else [path]
        if not found or found[0].suffix.lower() not in suffixes:
            raise DataError(f"This model was trained on {kind}, and {path} is or holds none.")
        files += found
    return files


def _objects(path: Path) -> Iterator[Path]:
    """A folder is one object, unless its files' names tell several, each with several views."""
    if not path.is_dir():
        yield view_files(path)[0]
        return
    for folder in (path, *object_folders(path)):
        named = flat_objects(folder)
        if len(named) > 1 and "" not in named and all(len(views) > 1 for views in named.values()):
            yield from (views[0] for views in named.values())
        elif named:
            yield folder
