"""A course's folder: what is kept where."""

import json
from contextlib import chdir
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from autograder.files import digest
from autograder.settings import Settings, read_settings
from scenelab.errors import ScenelabError

ASSIGNMENT = "scenelab"  # its name in nbgrader
SETTINGS_FILE = "scenelab.toml"
SEED_FILE = "secret_seed"


def write_whole(file: Path, text: str, encoding: str = "utf-8") -> None:
    """Replace a file so that an interruption leaves the old text or the new."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.new")
    partial.write_text(text, encoding=encoding, errors="replace", newline="")
    partial.replace(file)


def read_record(file: Path) -> dict[str, Any]:
    """One of the course's JSON records, or an empty one."""
    return json.loads(file.read_bytes()) if file.is_file() else {}


@dataclass
class Course:
    root: Path
    given_config: Any = None  # nbgrader's, when one of its own commands is running

    @classmethod
    def around(cls) -> Self | None:
        folders = (Path.cwd(), *Path.cwd().parents)
        return next((cls(folder) for folder in folders if (folder / SETTINGS_FILE).is_file()), None)

    @classmethod
    def find(cls) -> Self:
        if course := cls.around():
            return course
        raise ScenelabError(
            f"There is no {SETTINGS_FILE} here or above. Change to your course's folder, "
            "or make one with `scenelab course init DIR`."
        )

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.root / SETTINGS_FILE)

    @cached_property
    def seed(self) -> str:
        file = self.root / SEED_FILE
        if not (seed := file.read_text().strip() if file.is_file() else ""):
            raise ScenelabError(
                f"{file} is missing or empty. Restore it: every grade depends on it."
            )
        return seed

    @cached_property
    def settings_key(self) -> str:
        """Changes with the seed, and with any setting that a grade depends on."""
        chosen = self.settings.model_dump(exclude={"require_sandbox"}, exclude_defaults=True)
        return digest(self.seed, json.dumps(chosen, sort_keys=True))

    @cached_property
    def config(self) -> Any:
        """nbgrader's configuration, as its own commands would read it here."""
        if self.given_config is not None:
            return self.given_config
        from nbgrader.apps.baseapp import NbGrader

        app = NbGrader()
        with chdir(self.root):
            app.load_config_file()
        return app.config

    @cached_property
    def coursedir(self) -> Any:
        from nbgrader.coursedir import CourseDirectory

        return CourseDirectory(config=self.config)

    def gradebook(self) -> Any:
        from nbgrader.api import Gradebook

        return Gradebook(self.coursedir.db_url, self.coursedir.course_id or "default_course")

    def folder(self, step: str, student: str = ".") -> Path:
        """The assignment's folder at a step: source, release, submitted, autograded or feedback."""
        name = getattr(self.coursedir, f"{step}_directory")
        return Path(self.coursedir.format_path(name, student, ASSIGNMENT))

    def students(self) -> list[str]:
        """Everyone with a submission."""
        pattern = self.folder("submitted", "*").relative_to(self.coursedir.root)
        level = pattern.parts.index("*")
        found = Path(self.coursedir.root).glob(str(pattern))
        return sorted(path.relative_to(self.coursedir.root).parts[level] for path in found)

    def result_file(self, student: str) -> Path:
        """The messages and accuracies behind a student's marks, and what they came from."""
        return self.root / "results" / f"{student}.json"

    def origin_file(self, student: str) -> Path:
        """What `course collect` knows of a student's upload, which is kept beside it."""
        return self.root / "collected" / student / "origin.json"
