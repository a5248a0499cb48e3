"""Look over a user's own data before it is used, and say what was understood."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from data_scripts import meshes
from scenelab.datasets import Dataset
from scenelab.errors import DataError
from scenelab.folders import walk
from scenelab.images import open_image
from scenelab.objects import view_files
from scenelab.parallel import map_threads

_NAMED = 3  # examples, in a remark
_SIDE = 128  # at which pictures are compared; a large JPEG is quick to read so


def fingerprints(files: Sequence[Path]) -> dict[Path, bytes]:
    """A digest of each image's pixels. Raises one error that names every unreadable file."""

    def read(file: Path) -> bytes | DataError:
        try:
            return hashlib.sha256(open_image(file, color=True, max_side=_SIDE).tobytes()).digest()
        except DataError as error:
            return error

    found = dict(zip(files, map_threads(read, files, unit="image"), strict=True))
    if errors := [str(each) for each in found.values() if isinstance(each, DataError)]:
        advice = f"Mend or remove these {len(errors):,}, and run again."
        raise DataError("\n".join([*errors, advice]))
    return {file: each for file, each in found.items() if isinstance(each, bytes)}


def survey(data: Dataset, *, of_objects: bool) -> Iterator[str]:
    """Remarks on a folder of one's own; none on the sets that scenelab installs."""
    if data.folder is None:
        return
    files_of: Callable[[str], list[Path]] = view_files if of_objects else lambda path: [Path(path)]
    files = {path: files_of(path) for path in data.train_paths + data.test_paths}
    pixels = fingerprints([file for own in files.values() for file in own])

    trained, tested = Counter(data.train_labels), Counter(data.test_labels)
    sizes = (f"{name} ({trained[name]} + {tested[name]})" for name in data.classes)
    yield f"Classes, with their training + test examples: {', '.join(sizes)}"
    if of_objects:
        least, most = (pick(map(len, files.values())) for pick in (min, max))
        yield f"Views an object: {least}" + f" to {most}" * (most > least)
    if passed := list(_passed_over(data.folder, pixels, data.from_meshes)):
        yield f"Passed over {len(passed):,} files: {_some(passed, data.folder)}"

    looks = {path: frozenset(pixels[file] for file in own) for path, own in files.items()}
    known = {looks[path] for path in data.train_paths}
    if repeats := [Path(path) for path in data.test_paths if looks[path] in known]:
        which = "" if data.from_meshes else f": {_some(repeats, data.folder)}"
        yield (
            f"{len(repeats):,} of the {len(data.test_paths):,} test examples repeat a training "
            f"example, so the accuracy will be too high{which}"
        )


def _passed_over(folder: Path, used: dict[Path, bytes], from_meshes: bool) -> Iterator[Path]:
    taken = {file.resolve() for file in used}
    for file in walk(folder):
        is_mesh = from_meshes and file.suffix.lower() in meshes.SUFFIXES
        if not is_mesh and file.resolve() not in taken:
            yield file


def _some(paths: Sequence[Path], folder: Path) -> str:
    spread = paths[:: max(1, len(paths) // _NAMED)][:_NAMED]
    names = ", ".join(path.relative_to(folder).as_posix() for path in spread)
    return names + ", and so on" * (len(paths) > _NAMED)
