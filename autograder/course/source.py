"""Keep a course's source/ folder in step with its settings, and lose none of its edits."""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
import tomlkit

from autograder.course.layout import ASSIGNMENT, SETTINGS_FILE, Course, write_whole
from autograder.files import PROJECT, STUDENT_SIDE
from autograder.settings import Settings
from autograder.stubs import missing_stub_lines, stub_files
from scenelab.answers import grade_id
from scenelab.errors import ScenelabError
from scenelab.tasks import NOTEBOOKS
from scenelab.workspace.files import list_folder, write_files
from scenelab.workspace.folder import ASSIGNMENT_FILE
from scenelab.workspace.work import PACKAGE

SELF_STUDY_TAG = "self-study"  # marks the cells that a course leaves out
GUARD_TAG = "scenelab-guard"
# Stock nbgrader refuses a solution's markers in such a cell, and prints it. Our hook drops it.
_GUARD = f"""*Students do not get this cell. It stops nbgrader from taking this for an ordinary
assignment: keep the name `{ASSIGNMENT}`, and run nbgrader in the course's own folder.*

<!--
### BEGIN SOLUTION
### END SOLUTION
-->"""
_WRITTEN_FILE = "generated_files.json"  # what scenelab last wrote into source/, as checksums


def is_ours(folder: Path) -> bool:
    """Whether an assignment's source or release is scenelab's, under whatever name."""
    return (folder / "scenelab" / "tasks.py").is_file()


def update_source(course: Course) -> list[str]:
    """Write what students are given. Returns what the instructor should know of their edits."""
    source = course.folder("source")
    _refuse_solutions(source)
    remarks = list(_update_files(course, _generated_files(course.settings)))
    if not (source / "README.md").exists():
        write_files(source, {"README.md": (PROJECT / "docs/students.md").read_bytes()})
    for name in NOTEBOOKS:
        file, parked = source / f"{name}.ipynb", course.root / "unassigned" / f"{name}.ipynb"
        if name in course.settings.notebooks:
            origin = next(
                f for f in (file, parked, PROJECT / "notebooks" / file.name) if f.exists()
            )
            notebook = _read_notebook(origin)
            changes = _prepare_notebook(notebook, course.settings)
            remarks += changes * (origin == file)
            write_whole(file, nbformat.writes(notebook) + "\n")
        elif file.exists():
            parked.parent.mkdir(exist_ok=True)
            file.replace(parked)
            remarks.append(f"{name} is not assigned, and is now kept in {parked.parent}.")
    return remarks


def _refuse_solutions(source: Path) -> None:
    """nbgrader takes solutions out of notebooks only. Python files are released as they are."""
    for file in list_folder(source, ending=".py", skip={"scenelab"}) if source.is_dir() else ():
        is_module = file.path.startswith(f"{PACKAGE}/")
        content = file.read()
        missing = missing_stub_lines(file.name, content) if is_module else []
        if missing or b"BEGIN SOLUTION" in content or file.path == f"{PACKAGE}.py":
            advice = (
                f" To give students code that you added, keep this line: {missing[0]}"
                if missing
                else ""
            )
            raise ScenelabError(
                f"{source / file.path} may hold a solution, and students would get it as it is. "
                f"Move it out of that folder; a missing stub is written again.{advice}"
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
            if wanted in (None, written.get(path)):
                yield f"Kept your {path}. Students get it, but grading uses scenelab's own."
                continue
            write_files(set_aside(), {path: file.read_bytes()})
            yield f"scenelab has a newer {path}. Yours is now in {set_aside()}; edit it again."
        if new is None:
            file.unlink()
        else:
            write_files(source, {path: new})
    checksums = {path: _checksum(content) for path, content in files.items()}
    write_whole(course.root / _WRITTEN_FILE, json.dumps(checksums, indent=1))


def _last_written(course: Course) -> dict[str, str]:
    try:
        return dict(json.loads((course.root / _WRITTEN_FILE).read_bytes()))
    except ValueError, TypeError:  # then whatever differs is set aside
        return {}
    except FileNotFoundError:  # scenelab 0.1.0 kept no list, and released these files unedited
        release, ours = course.folder("release"), _generated_files(course.settings)
        packages = tuple(f"{package.name}/" for package in STUDENT_SIDE)
        files = (f for f in list_folder(release) if not f.is_folder) if release.is_dir() else ()
        return {
            f.path: _checksum(f.read())
            for f in files
            if f.path in ours or f.path.startswith(packages)
        }


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _generated_files(settings: Settings) -> dict[str, bytes]:
    described = {
        "data": Path(settings.data).name,
        "notebooks": settings.notebooks,
        "limits": settings.limits.model_dump(include={"check_seconds", "memory_mb"}),
    }
    texts = {f"{PACKAGE}/{name}": text for name, text in stub_files().items()}
    texts |= {"environment.yml": _student_environment(), "pyproject.toml": _student_project()}
    texts[ASSIGNMENT_FILE] = json.dumps(described, indent=1)
    files = {path: text.encode() for path, text in texts.items()}
    files |= {name: (PROJECT / name).read_bytes() for name in ("run.py", "LICENSE")}
    for package in STUDENT_SIDE:
        files |= {
            f"{package.name}/{f.path}": f.read() for f in list_folder(package) if not f.is_folder
        }
    return files


def _read_notebook(file: Path) -> Any:
    try:
        return nbformat.read(file, 4)
    except ValueError as error:
        raise ScenelabError(f"{file} is not a notebook: {error}") from error


def _prepare_notebook(notebook: Any, settings: Settings) -> list[str]:
    """Returns the changes of points."""
    dropped = {SELF_STUDY_TAG, GUARD_TAG}
    cells = [cell for cell in notebook.cells if dropped.isdisjoint(cell.metadata.get("tags", []))]
    guard = nbformat.v4.new_markdown_cell(_GUARD, id=GUARD_TAG, metadata={"tags": [GUARD_TAG]})
    notebook.cells, changes = [*cells, guard], []
    for cell in cells:
        if name := grade_id(cell):
            cell.metadata.deletable = False
        if name and name in settings.graded:
            old, new = cell.metadata.nbgrader.get("points"), settings.points_for(name)
            cell.metadata.nbgrader.points = new
            if old != new:
                changes.append(f"{name} had {old} points, and has {new}, as {SETTINGS_FILE} says.")
    return changes


def _student_environment() -> str:
    text = (PROJECT / "environment.yml").read_text()
    return text.replace("[deep,cluster,dev]", "[deep]")


def _student_project() -> str:
    whole = tomlkit.parse((PROJECT / "pyproject.toml").read_text()).unwrap()
    project, tools = whole["project"], whole["tool"]["setuptools"]
    project["optional-dependencies"] = {"deep": project["optional-dependencies"]["deep"]}
    ours = tuple(package.name for package in STUDENT_SIDE)
    packaging = {
        "packages": [name for name in tools["packages"] if name.startswith(ours)],
        "package-data": {name: tools["package-data"][name] for name in ours},
    }
    return tomlkit.dumps(
        {
            "build-system": whole["build-system"],
            "project": project,
            "tool": {"setuptools": packaging},
        }
    )
