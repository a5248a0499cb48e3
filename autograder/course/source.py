"""Keep nbgrader's source/ folder in step with the assignment, and lose none of its edits."""

import hashlib
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from autograder.course.layout import Course
from autograder.course.lesson_copies import copy_to_source
from autograder.files import STUDENT_SIDE, read_note, write_note
from autograder.release.build import release_files
from autograder.release.stubs import is_stub, missing_stub_lines, stub_files
from scenelab.errors import ScenelabError
from scenelab.workspace.files import list_folder, write_files
from scenelab.workspace.work import ASSIGNMENT_FILE, PACKAGE

_WRITTEN_FILE = "generated_files.json"  # what scenelab last wrote into source/, as checksums


def is_ours(folder: Path) -> bool:
    """Whether an assignment's source or release is scenelab's, under whatever name."""
    return (folder / ASSIGNMENT_FILE).is_file() and (folder / "scenelab" / "lesson.py").is_file()


def update_source(course: Course) -> list[str]:
    """Write what students are given. Returns what the instructor should know of their edits."""
    remarks = list(_update_files(course, release_files(course.assignment)))
    copy_to_source(course)
    _refuse_solutions(course)
    return remarks


def added_files(course: Course) -> dict[str, bytes]:
    """What the instructor has added or edited in source/, bar notebooks, which nbgrader clears."""
    written = _last_written(course)
    return {
        file.path: content
        for file in list_folder(course.folder("source"))
        if not (file.is_folder or (file.suffix == ".ipynb" and file.depth == 0))
        if _checksum(content := file.read()) != written.get(file.path)
    }


def _refuse_solutions(course: Course) -> None:
    """nbgrader takes solutions out of notebooks only. Python files are released as they are."""
    stubs = stub_files(course.assignment)
    for path, content in added_files(course).items():
        missing = missing_stub_lines(stubs.get(path, b""), content)
        is_marked = path.endswith(".py") and b"BEGIN SOLUTION" in content
        name = path.removeprefix(f"{PACKAGE}/")
        is_module = name != path and name in course.assignment.module_files
        is_unassigned_work = (
            is_module and path not in stubs and not is_stub(course.assignment, name, content)
        )
        if missing or is_marked or is_unassigned_work or path == f"{PACKAGE}.py":
            advice = f" To give students code, keep this line: {missing[0]}" if missing else ""
            raise ScenelabError(
                f"{course.folder('source') / path} may hold a solution, and students would get it "
                f"as it is. Move it out of that folder; a missing stub is written again.{advice}"
            )


def _update_files(course: Course, files: dict[str, bytes]) -> Iterator[str]:
    source, written = course.folder("source"), _last_written(course)
    set_aside = cache(lambda: Path(tempfile.mkdtemp(prefix="your-edits-", dir=course.root)))
    for path in sorted({*files, *written}):
        file, new = source / path, files.get(path)
        now = _checksum(file.read_bytes()) if file.is_file() else None
        wanted = None if new is None else _checksum(new)
        if now == wanted:
            continue
        if now not in (None, written.get(path)):
            if wanted == written.get(path):
                yield (
                    f"Kept your {path} in {source}. Students get it, but grading uses "
                    f"{course.content_folder}, which is the place to edit."
                )
                continue
            write_files(set_aside(), {path: file.read_bytes()})
            yield f"{path} has changed since you edited it. Yours is now in {set_aside()}."
        if new is None:
            file.unlink()
        else:
            write_files(source, {path: new})
    checksums = {path: _checksum(content) for path, content in files.items()}
    write_note(course.own_path(_WRITTEN_FILE), checksums)


def _last_written(course: Course) -> dict[str, str]:
    if (note := course.own_path(_WRITTEN_FILE)).exists():
        return read_note(note)  # if it is damaged, whatever differs is set aside
    # scenelab 0.1 kept no list, and released these files unedited.
    release, ours = course.folder("release"), release_files(course.assignment)
    packages = (f"{PACKAGE}/", *(f"{package.name}/" for package in STUDENT_SIDE))
    files = (f for f in list_folder(release) if not f.is_folder) if release.is_dir() else ()
    return {
        file.path: _checksum(file.read())
        for file in files
        if file.path in ours or file.path.startswith(packages)
    }


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
