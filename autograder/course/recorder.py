"""Store a graded submission: in nbgrader's gradebook, in results/ and in autograded/."""

import json
import shutil
import warnings
from typing import Any

from sqlalchemy.exc import SAWarning

from autograder.course import holds
from autograder.course.layout import ASSIGNMENT, Course
from autograder.course.records import Item, Result
from autograder.course.submissions import Submission, plain_file
from autograder.nbgrader.gradebook import Entry, read_entries
from autograder.nbgrader.notebooks import Marking, Release, prepare_marking
from autograder.nbgrader.scheme import read_scheme
from autograder.report import Report
from data_scripts.store import installing
from scenelab.tasks import TASKS
from scenelab.workspace.files import write_files
from scenelab.workspace.work import NBGRADER_FILES


class Recorder:
    """The one writer of automatic marks. It keeps manual marks, comments and extra credit."""

    def __init__(self, course: Course, gradebook: Any) -> None:
        self._course, self._book = course, gradebook
        self.scheme = read_scheme(course, gradebook)
        self._release = Release(course.folder("release"), self.scheme.notebooks)

    def record(self, student: str, submission: Submission, report: Report, grading: str) -> None:
        """In such an order that, wherever it is cut short, nobody marks or exports a mixture."""
        course, scheme = self._course, self.scheme
        marking = prepare_marking(
            self._release, submission.writings, scheme.questions, report.tasks
        )
        items = self._items(submission, report, marking)
        entry = self._entry(student)
        file, target = course.result_file(student), course.folder("autograded", student)
        old = Result.read_if_whole(file)
        is_intact = old and old.finished and not holds.has_foreign_marks(old, entry.grades)
        unchanged = {name for name in items if old and is_intact and old.items[name] == items[name]}
        if old:
            (old := holds.reopened(old, entry.grades)).write(file)
        shutil.rmtree(target, ignore_errors=True)

        for name in items.keys() - unchanged:  # on the others, a person's Resolve stands
            entry.grades[name].auto_score = items[name].auto_score
            entry.grades[name].needs_manual_grade = items[name].needs_a_look
        held = holds.hold_outdated(old, entry.grades, {n: item.basis for n, item in items.items()})
        for name, comment in entry.comments.items():
            comment.auto_comment = "No response." if name in marking.unanswered else None
        self._book.db.commit()

        Result(
            assignment=scheme.id,
            grading=grading,
            settings=course.settings_key,
            files=submission.files_key,
            meaning=submission.meaning_key,
            items=items,
            held=held,
            report=report,
        ).write(file)
        with installing(target) as new:
            write_files(new, _files_to_show(marking, submission))

    def _entry(self, student: str) -> Entry:
        entries = read_entries(self._book, self.scheme.id, [student])
        if not entries:
            self._book.update_or_create_student(student)
            with warnings.catch_warnings(action="ignore", category=SAWarning):  # harmless
                self._book.add_submission(ASSIGNMENT, student)
            entries = read_entries(self._book, self.scheme.id, [student])
        return entries[student]

    def _items(self, submission: Submission, report: Report, marking: Marking) -> dict[str, Item]:
        items = {}
        for name, basis in submission.bases(self.scheme.points).items():
            if task := report.tasks.get(name):
                score = task.points
                in_doubt = task.status == "flagged" or bool(
                    submission.doubt_about(TASKS[name], task.status)
                )
            else:
                score, in_doubt = 0.0 if name in marking.unanswered else None, False
            items[name] = Item(
                basis=basis, auto_score=score, needs_a_look=in_doubt or score is None
            )
        return items


def _files_to_show(marking: Marking, submission: Submission) -> dict[str, bytes]:
    notebooks = marking.notebooks.items()
    files = {
        f"{name}.ipynb": json.dumps(notebook, indent=1).encode() for name, notebook in notebooks
    }
    stamps = (plain_file(submission.folder, name) for name in NBGRADER_FILES)  # for feedback
    return files | marking.linked_files | {file.name: file.read_bytes() for file in stamps if file}
