"""Give a course of scenelab 0.1 or 0.2 its own copy of the assignment. No grade changes.

Each record is replaced whole, and the content appears last and at once. Until it does, every
command starts here again, so an interruption leaves nothing half done.
"""

import json
import tarfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from autograder.assignment.content import NOTEBOOKS, README, Content
from autograder.assignment.full import load_assignment
from autograder.assignment.lessons import notebook_text, parse_notebook
from autograder.assignment.settings import read_settings
from autograder.course import format_1
from autograder.course.create import content_for_a_course
from autograder.course.layout import SEED_FILE, Course
from autograder.course.lesson_copies import note_as_copied, without_guard
from autograder.course.records import Result
from autograder.files import digest, write_whole
from autograder.nbgrader.gradebook import assignment_id, read_entries
from data_scripts.store import installing
from scenelab.errors import ScenelabError
from scenelab.workspace.files import write_files

BACKUP = "backup-before-0.3.zip"
_BACKED_UP = (
    *("*.toml", "*.json", "gradebook.db", "nbgrader_config.py", SEED_FILE),
    *("results/*.json", "collected/*/origin.json"),
)


def upgrade(course: Course) -> None:
    with installing(course.content_folder, replace=False) as new:
        if course.content_folder.is_dir():  # another command did it while this one waited
            return
        settings = read_settings(course.settings_file)
        if settings.format > 1:
            raise ScenelabError(f"{course.content_folder} is missing. Restore it from your backup.")
        course.content_folder.parent.chmod(0o700)
        _back_up(course)
        first = _first_assignment()
        content = content_for_a_course(first, course.name) | _edited_lessons(course, first)
        course.assignment = load_assignment(settings, course.content_folder, course.name, content)
        _upgrade_records(course)
        write_files(new, content)
        note_as_copied(course, new)
    document = tomlkit.parse(course.settings_file.read_text("utf-8-sig"))
    document["format"] = 2
    write_whole(course.settings_file, tomlkit.dumps(document))


def _back_up(course: Course) -> None:
    if (target := course.root / BACKUP).exists():  # from an attempt that was cut short
        return
    files = [file for pattern in _BACKED_UP for file in course.root.glob(pattern)]
    (partial := target.with_name(f".{BACKUP}.new")).touch(mode=0o600)
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in [*files, *course.folder("source").glob("*.ipynb")]:
            archive.write(file, file.relative_to(course.root, walk_up=True))
    partial.replace(target)


def _first_assignment() -> Content:
    """The tasks, points, checks and notebooks that every such course had."""
    with tarfile.open(Path(__file__).with_name("first_assignment.tar.xz")) as archive:
        return {m.name: file.read() for m in archive if (file := archive.extractfile(m))}


def _edited_lessons(course: Course, first: Content) -> Content:
    """Until now, the instructor's own notebooks and README were those in source/."""
    source, content = course.folder("source"), {}
    for name in (path.removeprefix(f"{NOTEBOOKS}/") for path in first):
        for file in (course.root / "unassigned" / name, source / name):
            if file.suffix == ".ipynb" and file.is_file():
                notebook = without_guard(parse_notebook(file, file.read_bytes()))
                content[f"{NOTEBOOKS}/{name}"] = notebook_text(notebook).encode()
    if (source / README).is_file():
        content[README] = (source / README).read_bytes()
    return content


def _upgrade_records(course: Course) -> None:
    results = {}
    with course.gradebook() as gradebook:
        entries = read_entries(gradebook, assignment_id(gradebook, course.name))
        format_1.upgrade_origins(course, gradebook)
        for file in course.own_path("results").glob("*.json"):
            with suppress(*format_1.DAMAGE):
                record = json.loads(file.read_bytes())
                if record["format"] == 1:
                    record = format_1.result_in_format_2(
                        course, gradebook, file.stem, record, entries
                    )
                if record["format"] == 2:
                    results[file] = _result_in_format_3(course, file, record)
    for file, result in results.items():
        result.write(file)


def _result_in_format_3(course: Course, file: Path, old: dict[str, Any]) -> Result:
    """A grade that was current stays so, under the content that the course now gets."""
    submission = course.submission(file.stem)
    is_same_work = old["files"] == submission.files_key or old["meaning"] == submission.meaning_key
    has_same_rules = old["grading"] and old["settings"] == _old_settings_key(course)
    new = {
        "format": 3,
        "code": submission.code_key if is_same_work else "",
        "rules": course.rules if has_same_rules else {},
    }
    return Result.model_validate(old | new)


def _old_settings_key(course: Course) -> str:
    settings = course.assignment.settings
    chosen = settings.model_dump(exclude={"require_sandbox", "format"}, exclude_defaults=True)
    if settings.notebooks == sorted(course.assignment.lessons):  # which was the default
        del chosen["notebooks"]
    return digest(course.seed, json.dumps(chosen, sort_keys=True))
