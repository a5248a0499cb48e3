"""What a course stores of each student beside the gradebook: results/ID.json and origin.json."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from autograder.files import write_whole
from autograder.grading.report import Report
from autograder.submissions.submission import Submission
from autograder.times import now
from scenelab.errors import ScenelabError


class DamagedRecord(ScenelabError):
    """It concerns one student, and must not stop the work on the others."""


class Record(BaseModel):
    format: int
    assignment: str  # its id in the gradebook that the student was entered in

    @classmethod
    def read(cls, file: Path) -> Self | None:
        try:
            return cls.model_validate_json(file.read_bytes())
        except FileNotFoundError:
            return None
        except (ValidationError, OSError) as error:
            raise DamagedRecord(f"{file} is damaged, or is from a later scenelab.") from error

    @classmethod
    def read_if_whole(cls, file: Path) -> Self | None:
        try:
            return cls.read(file)
        except DamagedRecord:
            return None

    def write(self, file: Path) -> None:
        write_whole(file, self.model_dump_json(indent=1))


class Origin(Record):
    """What `course collect` knows of a student's latest upload."""

    format: Literal[2] = 2
    name: str  # that it came under
    upload: str  # the folder beside this file in which it is kept
    order: int = 0  # the LMS's number for it
    attachments: dict[str, int] = {}  # Canvas's number for each of its files
    collected: datetime | None = None
    late: bool = False
    not_before: datetime | None = None  # the time of the upload that it replaced
    notes: list[str] = []
    problem: str = ""  # why it was not unpacked
    submission: str | None = None  # the problem stands while this is the submitted folder's key

    @property
    def on_time(self) -> bool:
        """Canvas alone says so, and it alone numbers its uploads."""
        return self.order > 0 and not self.late

    def is_older_than(self, times: Iterable[datetime]) -> bool:
        """Whether one of these times of handing in has come since this upload was collected."""
        return any(self.collected and self.collected < time < now() for time in times)


class Basis(BaseModel, frozen=True):
    """What a mark judges: the code or the answer, on a scale."""

    work: str
    points: float


class Item(BaseModel, frozen=True):
    """A task or question, as it was last put before the markers."""

    basis: Basis
    auto_score: float | None
    needs_a_look: bool


class Hold(BaseModel, frozen=True):
    """A person's mark that was given for something else, and waits for them."""

    given_for: Basis
    manual_score: float | None
    extra_credit: float | None


class Result(Record):
    """The grader's report, and what it and the gradebook's marks came from."""

    format: Literal[3] = 3
    finished: bool = True  # False from the moment that new grading starts
    code: str  # a key of the code that was run
    rules: dict[str, str]  # for each task, the `Course.rules` that its result holds under
    images: str = ""  # a key of the course's images, where that is known
    engine: str = ""  # the oldest version of scenelab behind any of the results
    shown: str = ""  # a key of what markers were shown beside the work
    files: str  # a key of all the submission's bytes
    meaning: str  # and one that saving a notebook again does not change
    items: dict[str, Item]
    held: dict[str, Hold] = {}
    skipped: dict[str, Basis] = {}  # what each item judged when it was last assigned
    report: Report

    def last_shown(self) -> dict[str, Basis]:
        """What the markers last had before them for each item, skipped ones too."""
        return self.skipped | {name: item.basis for name, item in self.items.items()}

    def is_of(self, submission: Submission) -> bool:
        return self.files == submission.files_key or self.meaning == submission.meaning_key
