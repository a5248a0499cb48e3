"""An assignment's content: its files, by their paths in a course's assignments/NAME/."""

from pathlib import Path

from autograder.files import AUTOGRADER, PROJECT
from scenelab.assignment import DECLARATIONS, SHIPPED_DECLARATIONS
from scenelab.errors import ScenelabError
from scenelab.workspace.files import list_folder
from scenelab.workspace.work import MB

REFERENCE, CHECKS, HIDDEN = "reference", "checks", "hidden"
CATALOGUE, NOTEBOOKS = "catalogue", "notebooks"
PASS_MARKS, README = "pass_marks.toml", "README.md"
MAX_CONTENT_MB = 200

Content = dict[str, bytes]

SHIPPED = {  # where the repository keeps each part
    DECLARATIONS: SHIPPED_DECLARATIONS,
    CHECKS: SHIPPED_DECLARATIONS.parent / CHECKS,
    REFERENCE: AUTOGRADER / REFERENCE,
    HIDDEN: AUTOGRADER / HIDDEN,
    CATALOGUE: AUTOGRADER / CATALOGUE,
    PASS_MARKS: AUTOGRADER / PASS_MARKS,
    NOTEBOOKS: PROJECT / NOTEBOOKS,
    README: PROJECT / "docs" / "students.md",
}
_PACKAGING = ("__init__.py", "__main__.py")  # which belong to the engine, in a part's own folder


def place_of(path: str, folder: Path | None) -> Path:
    """Where a file of the content is on disk. With no folder, the content is the shipped one."""
    part, _, rest = path.partition("/")
    return folder / path if folder else SHIPPED[part] / rest


def read_content(folder: Path | None = None) -> Content:
    if folder and not (folder / DECLARATIONS).is_file():
        raise ScenelabError(f"{folder} has no {DECLARATIONS}, so it holds no assignment.")
    content: Content = {}
    size = 0
    for part in SHIPPED:
        place = place_of(part, folder).resolve()
        if place.is_file():
            content[part] = place.read_bytes()
        ending = ".ipynb" if part == NOTEBOOKS else ""  # and not what running one leaves behind
        for file in list_folder(place, ending=ending) if place.is_dir() else ():
            if (size := size + file.size) > MAX_CONTENT_MB * MB:
                raise ScenelabError(f"{place.parent} is over the limit of {MAX_CONTENT_MB} MB.")
            if not file.is_folder and file.path not in _PACKAGING:
                content[f"{part}/{file.path}"] = file.read()
    return dict(sorted(content.items()))


def part_of(content: Content, part: str, suffix: str = "") -> Content:
    """The files in one folder of the content, by their paths from there."""
    return {
        path.removeprefix(f"{part}/"): data
        for path, data in content.items()
        if path.startswith(f"{part}/") and path.endswith(suffix)
    }
