"""Turn the records of scenelab 0.1 into those of 0.2, without grading anything again."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.course import holds
from autograder.course.layout import Course
from autograder.course.records import Basis, Item, Origin
from autograder.files import content_digest, digest
from autograder.grading.report import Report
from autograder.nbgrader.gradebook import Entry, assignment_id, enrolled
from scenelab.workspace.folder import holds_code
from scenelab.workspace.work import PACKAGE

_NOT_CODE = {
    *("scenelab", "data_scripts", "autograder", "tests", "benchmarks", "run.py", "conftest.py"),
    *("sitecustomize.py", "usercustomize.py", "nbgrader_config.py"),
    *("__pycache__", "__MACOSX", "site-packages"),
}
DAMAGE = (OSError, ValueError, KeyError, TypeError)  # reported later, by whatever needs the file


def upgrade_origins(course: Course, gradebook: Any) -> None:
    people, assignment = enrolled(gradebook), assignment_id(gradebook, course.name)
    origins = {}
    for file in filter(_is_old, course.root.glob("collected/*/origin.json")):
        with suppress(*DAMAGE):
            student, old = file.parent.name, json.loads(file.read_bytes())
            first_name, last_name, _ = people.get(student, ("", "", ""))
            submission = course.submission(student)
            is_unrepaired = old["problem"] and old["submission"] == _old_key(course, student)
            new = {
                "format": 2,
                "assignment": assignment if student in people else "",
                "name": "" if first_name else last_name,  # else a roster has replaced it
                "submission": submission.files_key if is_unrepaired else "repaired",
            }
            origins[file] = Origin.model_validate(old | new)
    for file, origin in origins.items():
        origin.write(file)


def _is_old(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as stream:
        return b'"format": 1,' in stream.read(30)
    return False


def result_in_format_2(
    course: Course, gradebook: Any, student: str, old: dict[str, Any], entries: Mapping[str, Entry]
) -> dict[str, Any]:
    grades = entries[student].grades if student in entries else {}
    points = {name: grade.max_score for name, grade in grades.items()}
    submission, report = course.submission(student), Report.model_validate(old["report"])
    is_current = old["submission"] == _old_key(course, student) != ""
    items = {}
    for name, basis in holds.bases_of(course, submission, points).items():
        if task := report.tasks.get(name):
            score, is_same = task.points, is_current
        else:
            answers = (cell.source for cell in submission.writings.answers(name, ""))
            score = 0.0 if old["answers"][name] == "" else None
            is_same = is_current or list(answers) == [old["answers"][name]]
        items[name] = Item(
            basis=Basis(work=basis.work if is_same else "gone", points=basis.points),
            auto_score=score,
            needs_a_look=score is None or (task is not None and task.status == "flagged"),
        )
    rewritten = [name for name in old["rewritten"] if name in grades]
    gone = Basis(work="gone", points=0)
    return old | {
        "format": 2,
        "assignment": assignment_id(gradebook, course.name) if student in entries else "",
        "finished": bool(old["grading"]),
        "files": submission.files_key if is_current else "gone",
        "meaning": submission.meaning_key if is_current else "gone",
        "items": items,
        "held": {name: holds.hold_of(grades[name], gone) for name in rewritten},
    }


def _old_key(course: Course, student: str) -> str:
    """What format 1 stored to tell whether a submission had changed."""
    folder = course.folder("submitted", student)
    if not folder.is_dir():
        return ""
    code = {file.relative_to(folder).as_posix(): file.read_bytes() for file in _old_code(folder)}
    if set(code) & course.assignment.module_files and not holds_code(folder):
        code |= {f"{PACKAGE}/{name}": content for name, content in code.items()}
    notebooks = [*folder.glob("*.ipynb"), *folder.glob("[!.]*/*.ipynb")]
    plain = [f for f in notebooks if f.is_file() and not (f.is_symlink() or f.parent.is_symlink())]
    return digest(digest(code), content_digest(plain, folder))


def _old_code(folder: Path) -> Iterator[Path]:
    """In the order that the key depends on."""
    for top in _old_entries(folder):
        if top.is_file() and top.suffix == ".py":
            yield top
        pending = [top] if top.is_dir() and (top.name == PACKAGE or any(top.glob("*.py"))) else []
        while pending:
            for path in _old_entries(pending.pop()):
                if path.is_dir():
                    pending.append(path)
                elif top.name == PACKAGE or path.suffix == ".py":
                    yield path


def _old_entries(folder: Path) -> list[Path]:
    own = (p for p in folder.iterdir() if not p.name.startswith(".") and p.name not in _NOT_CODE)
    return sorted(p for p in own if not p.is_symlink() and (p.is_dir() or p.is_file()))
