"""The one rule for which files are the student's: for checking, handing in and grading alike.

Everything in the assignment's folder is, except what the release brought, other copies of the
code, and whatever does not fit the limits. What the code needs most is packed first, so nothing
can crowd it out.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from scenelab.assignment import Assignment
from scenelab.workspace.files import ENVIRONMENT_MARKS, File, file_of, is_clutter, list_folder

PACKAGE = "student_code"
ASSIGNMENT_FILE = "assignment.json"  # in a release: what the course assigns

MB = 2**20
MAX_CODE_FILES, MAX_CODE_MB = 1000, 50
MAX_WRITINGS, MAX_WRITING_MB = 100, 100  # notebooks, and likewise documents: in all
MAX_PATH_BYTES = 240
_MAX_EMPTY_FOLDERS = 200
_DATA_SET_SIZE = 30  # a folder with more pictures or texts than this holds data, not answers

PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".bmp"}
TEXTS = {
    ".md",
    ".markdown",
    ".qmd",
    ".rmd",
    ".txt",
    ".tex",
    ".typ",
    ".rst",
    ".org",
    ".html",
    ".htm",
}
OTHER_DOCUMENTS = {
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".ppt", ".pptx", ".key", ".xls", ".xlsx"),
    *(".ods", ".odp", ".one", ".heic", ".tif", ".tiff"),
}
_NAMED_AS_WRITING = re.compile(r"answer|write.?up|report|question|response|essay", re.IGNORECASE)
UNREAD_LIST = "too_large_to_hand_in.txt"

_GIVEN_FOLDERS = {"scenelab", "data_scripts", "feedback"}
_CLONE_FOLDERS = {"autograder", "benchmarks", "docs", "tests"}
_GIVEN_FILES = {"LICENSE", "environment.yml", "pyproject.toml", ASSIGNMENT_FILE}
NBGRADER_FILES = ("timestamp.txt", "submission_secret.txt")
_LAUNCHER = b"Set up scenelab on first use"
_PACKED_COPY = re.compile(r"submission.*\.zip", re.IGNORECASE)


@dataclass
class Work:
    """A student's files, by their path from the folder that holds student_code."""

    code: dict[str, File] = field(default_factory=dict)  # all that the code can see in grading
    notebooks: dict[str, File] = field(default_factory=dict)
    documents: dict[str, File] = field(default_factory=dict)  # which may hold written answers
    left_out: dict[str, str] = field(default_factory=dict)  # with the reason

    @property
    def files(self) -> dict[str, File]:
        return self.code | self.notebooks | self.documents

    @property
    def has_code(self) -> bool:
        return any(path.startswith((f"{PACKAGE}/", f"{PACKAGE}.py")) for path in self.code)

    def left_out_lines(self, most: int = 20) -> list[str]:
        lines = [f"Left out {path}: {reason}." for path, reason in self.left_out.items()]
        if len(lines) <= most:
            return lines
        return [*lines[:most], f"Left out {len(lines) - most} more."]


def work_in(folder: Path, assignment: Assignment, *, ending: str = "") -> Work:
    """The work in a folder that holds student_code."""
    is_clone = (folder / "autograder" / "reference").is_dir()
    skip = _CLONE_FOLDERS if is_clone else set()
    if ending == ".py":  # which is asked for often, and none of these is the student's
        skip = skip | _GIVEN_FOLDERS - {"feedback"}
    return select_work(list_folder(folder.resolve(), ending=ending, skip=skip), assignment)


def select_work(listed: Iterable[File], assignment: Assignment) -> Work:
    work = Work()
    files = _without_what_was_given(_storable(listed, work))
    notebooks = [file for file in files if _is_notebook(file)]
    others = [file for file in files if not _is_notebook(file) and not file.is_folder]
    candidates = _without_copies(others, work)
    entry_points = {f"{PACKAGE}.py", *(f"{PACKAGE}/{name}" for name in assignment.module_files)}
    source = _python_text(candidates, entry_points)  # which tells what other files the code may use
    _pack_code(candidates, entry_points, _words_in(source, r"\w+"), work)
    _keep_folders(files, work)
    assigned = {f"{name}.ipynb" for name in assignment.notebooks}
    work.notebooks, unread = _pack_writings(_beside_the_code(notebooks), first=assigned)
    work.documents, too_large = _pack_writings(_documents(others, _words_in(source, r"[\w.-]+")))
    for path in work.documents:
        work.left_out.pop(path, None)
    if unread := unread + too_large:
        work.left_out |= dict.fromkeys(unread, f"over the limit of {MAX_WRITING_MB} MB")
        text = "\n".join(["These were too large to hand in. Ask the student for them.", *unread])
        work.documents[UNREAD_LIST] = file_of(UNREAD_LIST, text.encode())
    return work


def _python_text(files: Iterable[File], entry_points: set[str]) -> str:
    sources = [file for file in files if file.suffix == ".py" and file.size < MB]
    sources.sort(key=lambda file: (file.path not in entry_points, file.depth, file.size, file.path))
    return "\n".join(file.read().decode(errors="replace") for file in sources[:200])


@lru_cache(maxsize=2)
def _words_in(source: str, word: str) -> set[str]:
    """Remembered, since a notebook asks for the student's files at every use of a function."""
    return set(re.findall(word, source))


def is_named(path: str, words: set[str]) -> bool:
    return set(re.findall(r"\w+", path.rpartition("/")[2].removesuffix(".py"))) <= words


def _is_notebook(file: File) -> bool:
    """A browser may save one as a.ipynb.json."""
    return file.name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))


def _storable(listed: Iterable[File], work: Work) -> list[File]:
    files = {file.path: file for file in listed if not is_clutter(file.path)}
    folders = {parent for path in files for parent in _parents(path)}
    kept = []
    for path, file in files.items():
        if not path.isprintable() or len(path.encode()) > MAX_PATH_BYTES:
            work.left_out[ascii(path)[:80]] = "its name is too long, or cannot be printed"
        elif f"{path}/" in folders:
            work.left_out[path] = "a folder has the same name"
        else:
            kept.append(file)
    return kept


def _parents(path: str) -> list[str]:
    """For "a/b/c": "a/" and "a/b/"."""
    return [path[: slash.end()] for slash in re.finditer("/", path[: MAX_PATH_BYTES + 1])]


def _without_what_was_given(files: list[File]) -> list[File]:
    """Also in any backup of the whole folder, and without Python environments."""
    homes, environments = {""}, set()
    for file in files:
        parts = file.path.split("/")
        for depth, part in enumerate(parts[1:], 1):
            if part == PACKAGE and parts[0] != PACKAGE:
                homes.add("/".join(parts[:depth]) + "/")
            elif part in ENVIRONMENT_MARKS:
                environments.add("/".join(parts[:depth]) + "/")

    def is_given(file: File) -> bool:
        parents = ["", *_parents(file.path)]
        home = next(parent for parent in reversed(parents) if parent in homes)
        first, slash, _ = file.path.removeprefix(home).partition("/")
        if not environments.isdisjoint(parents):
            return True
        if _is_notebook(file) or file.suffix in OTHER_DOCUMENTS:
            return False
        if slash:
            return first in _GIVEN_FOLDERS and not (first == "feedback" and file.suffix == ".py")
        if first == "run.py":
            return file.size < MB and _LAUNCHER in file.read()
        return first in _GIVEN_FILES or first in NBGRADER_FILES

    return [file for file in files if not is_given(file)]


def _without_copies(files: list[File], work: Work) -> list[File]:
    kept = []
    for file in files:
        before, package, _ = file.path.rpartition(f"/{PACKAGE}/")
        if package:
            work.left_out[before + package] = f"another copy of {PACKAGE}"
        elif _PACKED_COPY.fullmatch(file.name):
            if file.path != "submission.zip":
                work.left_out[file.path] = "an earlier packed copy"
        else:
            kept.append(file)
    return kept


def _top_folder(file: File) -> str:
    """The outermost folder that is not the package; "" if there is none."""
    return next((parent for parent in _parents(file.path) if parent != f"{PACKAGE}/"), "")


def _pack_code(files: list[File], entry_points: set[str], words: set[str], work: Work) -> None:
    """A folder of data goes in whole or not at all, bar the files that the code names."""
    parcels: dict[tuple[bool, bool, bool, str], list[File]] = defaultdict(list)
    for file in files:
        is_python, named = file.suffix == ".py", is_named(file.path, words)
        label = file.path if is_python or named else _top_folder(file) or file.path
        needed = named or file.name == "__init__.py"
        parcels[file.path not in entry_points, not needed, not is_python, label].append(file)
    sizes = {key: sum(file.size for file in parcel) for key, parcel in parcels.items()}
    room = MAX_CODE_MB * MB
    for key in sorted(parcels, key=lambda key: (*key[:3], sizes[key], key[3])):
        if sizes[key] <= room and len(work.code) + len(parcels[key]) <= MAX_CODE_FILES:
            work.code |= {file.path: file for file in parcels[key]}
            room -= sizes[key]
        else:
            reason = f"over the limit of {MAX_CODE_FILES:,} files or {MAX_CODE_MB} MB"
            work.left_out[key[3]] = reason


def _keep_folders(files: list[File], work: Work) -> None:
    """Code may save into a folder that is empty, or whose files were left out."""
    folders = {parent for file in files for parent in _parents(file.path)}
    folders -= {parent for path in work.code for parent in _parents(path)}
    own = [folder for folder in folders if f"/{PACKAGE}/" not in folder]
    own.sort(key=lambda folder: (folder.count("/"), folder))
    work.code |= {folder: file_of(folder) for folder in own[:_MAX_EMPTY_FOLDERS]}


def _beside_the_code(notebooks: list[File]) -> list[File]:
    """A self-study folder keeps them in notebooks/."""
    taken = {file.path for file in notebooks}
    return [
        file.at(file.name)
        if file.path == f"notebooks/{file.name}" and file.name not in taken
        else file
        for file in notebooks
    ]


def _documents(files: list[File], quoted: set[str]) -> list[File]:
    """A picture that the code names is data, and so is a folder full of them."""

    def may_be_read(file: File) -> bool:
        if file.suffix in TEXTS or _NAMED_AS_WRITING.search(file.name):
            return file.name != "requirements.txt"
        return file.suffix in PICTURES | OTHER_DOCUMENTS and file.name not in quoted

    found = [file for file in files if may_be_read(file)]
    counts = Counter(_top_folder(file) for file in found)
    counts[""] = 0
    return [f for f in found if counts[_top_folder(f)] <= _DATA_SET_SIZE or f.suffix == ".pdf"]


def _pack_writings(
    files: list[File], first: Collection[str] = ()
) -> tuple[dict[str, File], list[str]]:
    """Those that fit, and the paths of the rest."""
    kept: dict[str, File] = {}
    unread, room = [], MAX_WRITING_MB * MB
    for file in sorted(files, key=lambda f: (f.path not in first, f.depth, f.size, f.path)):
        if file.size <= room and len(kept) < MAX_WRITINGS:
            kept[file.path] = file
            room -= file.size
        else:
            unread.append(file.path)
    return kept, unread
