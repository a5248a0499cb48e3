"""Make a course."""

import re
import secrets
from pathlib import Path

import tomlkit
from jinja2 import Environment, PackageLoader

from autograder.course.layout import EXCHANGE, SEED_FILE, SETTINGS_FILE, Course
from autograder.course.source import update_source
from autograder.settings import Settings
from scenelab.errors import ScenelabError

_PRIVATE_FOLDERS = ("collected", "results", "submitted", "autograded")


def create_course(root: Path, settings: Settings) -> Course:
    root = root.resolve()
    for name in (SETTINGS_FILE, SEED_FILE, "nbgrader_config.py"):
        if (root / name).exists():
            raise ScenelabError(f"{root / name} exists already. Choose another folder.")
    for name in _PRIVATE_FOLDERS:
        (root / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    (root / EXCHANGE).mkdir(exist_ok=True)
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
