"""What the app remembers of the class, so that no page has to read every submission."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.course.layout import Course
from autograder.course.marks import why_unmarkable
from autograder.course.records import Basis, Result
from autograder.course.scheme import Scheme
from autograder.course.scorecard import Scorecard
from autograder.course.teams import named_work
from autograder.marking.answers import Answers
from autograder.marking.given import Given
from autograder.marking.groups import group_answers
from autograder.nbgrader.marks import submission_keys
from scenelab.parallel import progress_bar

Version = tuple[int, ...]


@dataclass
class Work:
    """One student's, as it was when it was last read."""

    key: str  # stands for the student in addresses, and where names are hidden
    paths: tuple[Path, ...]  # that change when it is collected or graded again
    version: Version | None = None
    name: str = ""
    is_excused: bool = False
    texts: dict[str, tuple[str, Basis]] = field(default_factory=dict)  # that may be grouped


class ClassIndex:
    def __init__(self, course: Course, scheme: Scheme, given: Given) -> None:
        self._course, self._scheme, self._given = course, scheme, given
        self.works: dict[str, Work] = {}  # by student
        self.students: dict[str, str] = {}  # by key
        self._groups: dict[str, dict[str, list[str]]] = {}
        self._roster_version: Version | None = None

    def refresh(self, gradebook: Any) -> None:
        course, keys = self._course, submission_keys(gradebook, self._scheme.id)
        if keys != {student: work.key for student, work in self.works.items()}:
            self.students = dict(sorted((key, student) for student, key in keys.items()))
            self.works = {
                student: Work(
                    key, (course.result_file(student), course.folder("submitted", student))
                )
                if student not in self.works or self.works[student].key != key
                else self.works[student]
                for key, student in self.students.items()
            }
            self._groups, self._roster_version = {}, None
        stale = [s for s, work in self.works.items() if work.version != version_of(*work.paths)]
        for student in progress_bar(stale, unit="student") if stale else ():
            self._read(student, self.works[student])
            self._groups = {}
        if self._roster_version != (version := version_of(course.own_path("roster.csv"))):
            self._name_everyone(gradebook)
            self._roster_version = version

    def groups(self, question: str) -> dict[str, list[str]]:
        """For each student, in the order of marking, all who answered alike. Groups come first."""
        if question not in self._groups:
            works = {student: work for student, work in self.works.items() if not work.is_excused}
            texts = {
                s: work.texts[question][0] for s, work in works.items() if question in work.texts
            }
            grouped = {student: group for group in group_answers(texts) for student in group}
            self._groups[question] = grouped | {s: [s] for s in works if s not in grouped}
        return self._groups[question]

    def _read(self, student: str, work: Work) -> None:
        work.version, work.texts = version_of(*work.paths), {}
        result = Result.read_if_whole(self._course.result_file(student))
        submission = self._course.submission(student)
        if result and not why_unmarkable(self._course, result, submission):
            answers = Answers(self._given, submission.writings, self._scheme.questions)
            for name in self._scheme.questions:
                if name in result.items and (text := answers.whole_text(name)):
                    work.texts[name] = text, result.items[name].basis

    def _name_everyone(self, gradebook: Any) -> None:
        cards = named_work(self._course, gradebook)
        for student, work in self.works.items():
            card = cards.get(student, Scorecard(student))
            work.name, work.is_excused = card.name, card.is_excused
        self._groups = {}


def version_of(*paths: Path) -> Version:
    """Changes when one of them is written or replaced."""
    facts = (path.stat() for path in paths if path.exists())
    return tuple(number for each in facts for number in (each.st_ino, each.st_mtime_ns))
