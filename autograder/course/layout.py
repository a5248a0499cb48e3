"""A course's folder, as one of its assignments uses it: what is kept where."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.assignment.full import FullAssignment, load_assignment
from autograder.assignment.settings import read_settings
from autograder.assignment.versions import grading_version
from autograder.files import digest
from autograder.nbgrader import configuration
from autograder.submissions.submission import Submission
from scenelab.assignment import DECLARATIONS, DEFAULT_NAME
from scenelab.errors import ScenelabError

SEED_FILE = "secret_seed"
CONTENT_FOLDER = "assignments"


def assignment_names(root: Path) -> list[str]:
    """Of the scenelab assignments in a course, and so not of its ordinary nbgrader ones."""
    names = {file.parent.name for file in root.glob(f"{CONTENT_FOLDER}/[!.]*/{DECLARATIONS}")}
    if (root / f"{DEFAULT_NAME}.toml").is_file():  # an older course has no content of its own yet
        names.add(DEFAULT_NAME)
    return sorted(names)


@dataclass
class Course:
    root: Path
    name: str = DEFAULT_NAME  # of the assignment

    @property
    def settings_file(self) -> Path:
        return self.root / f"{self.name}.toml"

    @property
    def content_folder(self) -> Path:
        return self.root / CONTENT_FOLDER / self.name

    @cached_property
    def assignment(self) -> FullAssignment:
        return load_assignment(read_settings(self.settings_file), self.content_folder, self.name)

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
    def rules(self) -> dict[str, str]:
        """For each task, a key that changes with its checks, its settings or the seed."""
        return {
            name: digest(self.seed, grading_version(self.assignment, task))
            for name, task in self.assignment.tasks.items()
        }

    @property
    def zone(self) -> tzinfo | None:
        """That times are shown in."""
        late = self.assignment.settings.late
        return late.time_zone if late else None

    @property
    def advice_to_generate(self) -> str:
        return f"Run `nbgrader generate_assignment {self.name} --force`."

    def command(self, words: str) -> str:
        """One of `scenelab course`, as it is typed for this assignment."""
        choice = f" --assignment {self.name}" if len(assignment_names(self.root)) > 1 else ""
        return f"`scenelab course {words}{choice}`"

    @cached_property
    def config(self) -> Any:
        return configuration.load_config(self.root)

    @cached_property
    def coursedir(self) -> Any:
        return configuration.course_directory(self.root, self.config)

    def gradebook(self) -> AbstractContextManager[Any]:
        return configuration.open_gradebook(self.coursedir)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Held while submissions or marks are being changed."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.own_path(".grading.lock"), timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise ScenelabError(
                f"{self.name} is being graded already; wait for that to end."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def folder(self, step: str, student: str = ".") -> Path:
        """The assignment's folder at a step: source, release, submitted, autograded or feedback."""
        return configuration.step_folder(self.coursedir, step, student, self.name)

    def students(self, step: str = "submitted") -> list[str]:
        """Everyone who has a folder at this step."""
        pattern = self.folder(step, "*").relative_to(self.coursedir.root)
        from_end = pattern.parts.index("*") - len(pattern.parts)
        return sorted(path.parts[from_end] for path in Path(self.coursedir.root).glob(str(pattern)))

    def submission(self, student: str) -> Submission:
        return Submission(self.folder("submitted", student), self.assignment)

    def own_path(self, name: str) -> Path:
        """A file or folder that each assignment has: grades.csv, and for hw3 grades-hw3.csv."""
        path = self.root / name
        return path if self.name == DEFAULT_NAME else path.with_stem(f"{path.stem}-{self.name}")

    def result_file(self, student: str) -> Path:
        """The messages and accuracies behind a student's marks, and what they came from."""
        return self.own_path("results") / f"{student}.json"

    def origin_file(self, student: str) -> Path:
        """What `course collect` knows of a student's upload, which is kept beside it."""
        return self.own_path("collected") / student / "origin.json"

    def recorded_students(self) -> set[str]:
        """Everyone with an upload or a result, even if their submitted folder is gone."""
        collected = (file.parent.name for file in self.own_path("collected").glob("*/origin.json"))
        return {*collected, *(file.stem for file in self.own_path("results").glob("*.json"))}
