"""A course's folder: what is kept where."""

import json
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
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
EXCHANGE = "exchange"  # the folder that serves as one, where nbgrader is given none
GENERATE = f"Run `nbgrader generate_assignment {ASSIGNMENT} --force`."


def write_whole(file: Path, text: str, encoding: str = "utf-8") -> None:
    """Replace a file so that an interruption leaves the old text or the new."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.new")
    partial.write_text(text, encoding=encoding, errors="replace", newline="")
    partial.replace(file)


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
        seed = file.read_text("utf-8", "replace").strip() if file.is_file() else ""
        if not seed or "\N{REPLACEMENT CHARACTER}" in seed or "\0" in seed:
            raise ScenelabError(
                f"{file} is missing, empty or not UTF-8. Restore it: every grade depends on it."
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

        if str(self.root) not in sys.path:  # for plugins that lie beside the configuration
            sys.path.append(str(self.root))
        app = NbGrader()
        with chdir(self.root):
            app.load_config_file()
        return app.config

    @cached_property
    def coursedir(self) -> Any:
        from nbgrader.coursedir import CourseDirectory

        return CourseDirectory(config=self.config)

    @contextmanager
    def gradebook(self) -> Iterator[Any]:
        from nbgrader.api import Gradebook
        from sqlalchemy.exc import DBAPIError

        url = self.coursedir.db_url
        try:
            with Gradebook(url, self.coursedir.course_id or "default_course") as gradebook:
                yield gradebook
        except DBAPIError as error:
            name = url.removeprefix("sqlite:///").rpartition("@")[2]  # without any password
            raise ScenelabError(f"Cannot use the gradebook {name}: {error.orig}") from error

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Held while submissions or marks are being changed."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.root / ".grading.lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise ScenelabError(
                "This course is being graded already; wait for that to end."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def folder(self, step: str, student: str = ".") -> Path:
        """The assignment's folder at a step: source, release, submitted, autograded or feedback."""
        name = getattr(self.coursedir, f"{step}_directory")
        return Path(self.coursedir.format_path(name, student, ASSIGNMENT))

    def students(self, step: str = "submitted") -> list[str]:
        """Everyone who has a folder at this step."""
        pattern = self.folder(step, "*").relative_to(self.coursedir.root)
        level = pattern.parts.index("*")
        found = Path(self.coursedir.root).glob(str(pattern))
        return sorted(path.relative_to(self.coursedir.root).parts[level] for path in found)

    def result_file(self, student: str) -> Path:
        """The messages and accuracies behind a student's marks, and what they came from."""
        return self.root / "results" / f"{student}.json"

    def origin_file(self, student: str) -> Path:
        """What `course collect` knows of a student's upload, which is kept beside it."""
        return self.root / "collected" / student / "origin.json"
