"""Make a course, and keep its source/ folder in step with its settings."""

import json
import re
import secrets
import shutil
from pathlib import Path

import nbformat
import tomlkit
from jinja2 import Environment, PackageLoader

from autograder.course.layout import SEED_FILE, SETTINGS_FILE, Course
from autograder.files import PROJECT, STUDENT_SIDE
from autograder.settings import Settings
from autograder.stubs import write_stubs
from scenelab.answers import grade_id
from scenelab.errors import ScenelabError
from scenelab.submission import PACKAGE
from scenelab.tasks import NOTEBOOKS
from scenelab.workspace import ASSIGNMENT_FILE

SELF_STUDY_TAG = "self-study"  # marks the cells that a course leaves out
_PRIVATE_FOLDERS = ("collected", "results", "submitted", "autograded")


def create_course(root: Path, settings: Settings) -> Course:
    root = root.resolve()
    for name in (SETTINGS_FILE, SEED_FILE, "nbgrader_config.py"):
        if (root / name).exists():
            raise ScenelabError(f"{root / name} exists already. Choose another folder.")
    for name in _PRIVATE_FOLDERS:
        (root / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    (root / "exchange").mkdir(exist_ok=True)
    (root / SEED_FILE).touch(mode=0o600)
    (root / SEED_FILE).write_text(secrets.token_hex(16) + "\n")
    templates = Environment(loader=PackageLoader("autograder.course"), keep_trailing_newline=True)
    templates.filters["toml"] = lambda value: tomlkit.item(value).as_string()
    course_id = re.sub(r"[^\w-]+", "-", root.name)
    for name in (SETTINGS_FILE, "nbgrader_config.py"):
        text = templates.get_template(f"{name}.j2").render(settings=settings, course_id=course_id)
        (root / name).write_text(text, encoding="utf-8")
    course = Course(root)
    update_source(course)
    return course


def update_source(course: Course) -> None:
    """Write what students are given. An instructor's edits to the notebooks and README are kept."""
    source, settings = course.folder("source"), course.settings
    write_stubs(source / PACKAGE)
    for package in STUDENT_SIDE:
        shutil.rmtree(source / package.name, ignore_errors=True)
        shutil.copytree(
            package, source / package.name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("run.py", "LICENSE"):
        shutil.copyfile(PROJECT / name, source / name)
    if not (source / "README.md").exists():
        shutil.copyfile(PROJECT / "docs/students.md", source / "README.md")
    (source / "environment.yml").write_text(_student_environment())
    (source / "pyproject.toml").write_text(_student_project())
    described = {"data": Path(settings.data).name, "notebooks": settings.notebooks}
    (source / ASSIGNMENT_FILE).write_text(json.dumps(described, indent=1))
    for name in NOTEBOOKS:
        file, parked = source / f"{name}.ipynb", course.root / "unassigned" / f"{name}.ipynb"
        if name in settings.notebooks:
            origin = next(
                f for f in (file, parked, PROJECT / "notebooks" / file.name) if f.exists()
            )
            _write_notebook(origin, file, settings)
        elif file.exists():
            parked.parent.mkdir(exist_ok=True)
            file.replace(parked)


def _write_notebook(origin: Path, target: Path, settings: Settings) -> None:
    notebook = nbformat.read(origin, 4)
    notebook.cells = [c for c in notebook.cells if SELF_STUDY_TAG not in c.metadata.get("tags", [])]
    for cell in notebook.cells:
        if (name := grade_id(cell)) in settings.graded:
            cell.metadata.nbgrader.points = settings.points_for(str(name))
    nbformat.write(notebook, target)


def _student_environment() -> str:
    text = (PROJECT / "environment.yml").read_text()
    return re.sub(r"  # (cluster|dev)\n(  - (?!pip\n).*\n)+|\[dev\]", "", text)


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
