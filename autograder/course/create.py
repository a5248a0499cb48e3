"""Make a course, or add an assignment to an nbgrader course that is there already."""

import re
import secrets
from pathlib import Path
from typing import Any

import tomlkit
from jinja2 import Environment, PackageLoader

from autograder.assignment.content import CATALOGUE, NOTEBOOKS, README, Content, part_of
from autograder.assignment.full import FullAssignment
from autograder.assignment.lessons import SELF_STUDY_TAG, notebook_text, parse_notebook, tags
from autograder.course.layout import CONTENT_FOLDER, SEED_FILE, Course
from autograder.course.source import update_source
from autograder.files import write_whole
from autograder.nbgrader.commands import OWN_EXCHANGE
from autograder.nbgrader.gradebook import assignment_id
from autograder.release.stubs import stub_files
from data_scripts.store import installing
from scenelab.assignment import DEFAULT_NAME
from scenelab.errors import ScenelabError
from scenelab.workspace.files import write_files
from scenelab.workspace.work import PACKAGE

_CONFIG = "nbgrader_config.py"
_SIGNS_OF_A_COURSE = (_CONFIG, "nbgrader_config.json", "gradebook.db", "source")
_HOOK = "from autograder.course.hooks import configure"


def create_course(root: Path, model: FullAssignment) -> Course:
    """The course gets a copy of the model's content and settings, under the model's name."""
    course = Course(root.resolve(), model.name)
    is_new = not any((course.root / name).exists() for name in _SIGNS_OF_A_COURSE)
    _require_free_name(course, is_new)
    stub_files(model)  # raises now if no release can be made of it
    course.root.mkdir(parents=True, exist_ok=True)
    for folder in (course.root / CONTENT_FOLDER, *map(course.own_path, ("collected", "results"))):
        folder.mkdir(mode=0o700, exist_ok=True)
    if is_new:
        for name in ("submitted", "autograded"):
            (course.root / name).mkdir(mode=0o700, exist_ok=True)
        (course.root / OWN_EXCHANGE).mkdir(exist_ok=True)
    if not (course.root / SEED_FILE).exists():
        (course.root / SEED_FILE).touch(mode=0o600)
        (course.root / SEED_FILE).write_text(secrets.token_hex(16) + "\n")
    _add_hook(course, is_new)
    with installing(course.content_folder, replace=False) as new:
        new.chmod(0o700)
        write_files(new, content_for_a_course(model.content, course.name))
        write_whole(course.settings_file, _filled("settings.toml", assignment=model))
    course = Course(course.root, course.name)  # which reads the configuration as it is now
    update_source(course)
    return course


def content_for_a_course(content: Content, name: str) -> Content:
    """Without what is only for those who study alone, or who develop scenelab."""
    copy = dict(content)
    copy.pop(f"{CATALOGUE}/harmless_mutants.toml", None)
    for file, data in part_of(content, NOTEBOOKS).items():
        notebook = parse_notebook(Path(file), data)
        notebook["cells"] = [cell for cell in notebook["cells"] if SELF_STUDY_TAG not in tags(cell)]
        for cell in notebook["cells"]:  # a release keeps its notebooks beside the code
            cell["source"] = cell["source"].replace(f"](../{PACKAGE}/", f"]({PACKAGE}/")
        copy[f"{NOTEBOOKS}/{file}"] = notebook_text(notebook).encode()
    command = b"nbgrader submit "
    for path in (path for path in copy if path.startswith((README, NOTEBOOKS))):
        copy[path] = copy[path].replace(command + DEFAULT_NAME.encode(), command + name.encode())
    return copy


def _require_free_name(course: Course, is_new: bool) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}", course.name):
        raise ScenelabError(
            f"{course.name!r} cannot name an assignment. Use up to 50 letters, digits, - and _."
        )
    places = [course.settings_file, course.content_folder]
    if not is_new:
        if Path(course.coursedir.root).resolve() != course.root:
            raise ScenelabError(
                f"nbgrader's configuration puts this course in {course.coursedir.root}. "
                "Name that folder."
            )
        places += [course.folder("source"), course.folder("release")]
    for place in places:
        if taken := next(place.parent.glob(place.name, case_sensitive=False), None):
            raise ScenelabError(f"{taken} exists already. Give the assignment another --name.")
    if not is_new:
        with course.gradebook() as gradebook:
            if assignment_id(gradebook, course.name) and gradebook.assignment_submissions(
                course.name
            ):
                raise ScenelabError(
                    f"The gradebook has marks for {course.name}. Choose another --name."
                )


def _add_hook(course: Course, is_new: bool) -> None:
    """The course's own configuration is only added to."""
    file = course.root / _CONFIG
    if file.is_file() and _HOOK.encode() in file.read_bytes():
        return
    course_id = re.sub(r"[^\w-]+", "-", course.root.name)
    with file.open("a", encoding="utf-8") as config:
        config.write(_filled(_CONFIG, is_new=is_new, course_id=course_id))


def _filled(name: str, **values: Any) -> str:
    templates = Environment(loader=PackageLoader("autograder.course"), keep_trailing_newline=True)
    templates.filters["toml"] = lambda value: tomlkit.item(value).as_string()
    templates.filters["key"] = lambda name: tomlkit.key(name).as_string()
    return templates.get_template(f"{name}.j2").render(**values)
