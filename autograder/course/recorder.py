"""Store a graded submission: in nbgrader's gradebook, in results/ and in autograded/."""

import json
import shutil
from typing import Any

from autograder.course import holds
from autograder.course.layout import Course
from autograder.course.records import Basis, Item, Result
from autograder.course.scheme import read_given, read_scheme
from autograder.grading.report import Report
from autograder.marking.code import StudentSources
from autograder.marking.notebooks import Marking, Verdict, prepare_marking
from autograder.nbgrader.gradebook import Entry, add_entry, read_entries
from autograder.nbgrader.history import GRADER, attribute_changes
from autograder.submissions.submission import Submission, plain_file
from data_scripts.store import installing
from scenelab.workspace.files import write_files
from scenelab.workspace.work import NBGRADER_FILES


class Recorder:
    """The one writer of automatic marks. It keeps manual marks, comments and extra credit."""

    def __init__(self, course: Course, gradebook: Any) -> None:
        self._course, self._book = course, gradebook
        self.scheme = read_scheme(course, gradebook)
        self.given = read_given(course, self.scheme)

    def record(
        self, student: str, submission: Submission, report: Report, *, images: str, engine: str
    ) -> None:
        """In such an order that, wherever it is cut short, nobody marks or exports a mixture."""
        course, scheme = self._course, self.scheme
        verdicts = self._verdicts(submission, report)
        marking = prepare_marking(self.given, submission.writings, scheme.questions, verdicts)
        items = self._items(submission, report, marking)
        entry = self._entry(student)
        file, target = course.result_file(student), course.folder("autograded", student)
        old = Result.read_if_whole(file)
        is_intact = old and old.finished and not holds.has_foreign_marks(old, entry.grades)
        unchanged = {
            name for name in items if old and is_intact and old.items.get(name) == items[name]
        }
        if old:
            (old := holds.reopened(old, entry.grades)).write(file)
        shutil.rmtree(target, ignore_errors=True)
        attribute_changes(self._book, GRADER, _why_graded(old, submission))

        for name in items.keys() - unchanged:  # on the others, a person's Resolve stands
            entry.grades[name].auto_score = items[name].auto_score
            entry.grades[name].needs_manual_grade = items[name].needs_a_look
        for name in entry.grades.keys() - items.keys():  # skipped since it was first graded
            entry.grades[name].auto_score, entry.grades[name].needs_manual_grade = 0, False
        held = holds.hold_outdated(old, entry.grades, {n: item.basis for n, item in items.items()})
        for name, comment in entry.comments.items():
            comment.auto_comment = "No response." if name in marking.unanswered else None
        self._book.db.commit()

        Result(
            assignment=scheme.id,
            code=submission.code_key,
            rules=course.rules,
            images=images,
            engine=engine,
            shown=self.given.version,
            files=submission.files_key,
            meaning=submission.meaning_key,
            items=items,
            held=held,
            skipped=_skipped(old, items) if old else {},
            report=report,
        ).write(file)
        with installing(target) as new:
            write_files(new, _files_to_show(marking, submission))

    def _verdicts(self, submission: Submission, report: Report) -> dict[str, Verdict]:
        assignment, verdicts = self._course.assignment, {}
        sources = StudentSources(submission.code, assignment)
        for name, result in report.tasks.items():
            code = sources.of_task(assignment.tasks[name], result.messages)
            verdicts[name] = Verdict(result.as_text(name), "\n\n".join(e.as_text() for e in code))
        return verdicts

    def _entry(self, student: str) -> Entry:
        entries = read_entries(self._book, self.scheme.id, [student])
        if not entries:
            add_entry(self._book, self._course.name, student)
            entries = read_entries(self._book, self.scheme.id, [student])
        return entries[student]

    def _items(self, submission: Submission, report: Report, marking: Marking) -> dict[str, Item]:
        items = {}
        for name, basis in holds.bases_of(self._course, submission, self.scheme.points).items():
            if task := report.tasks.get(name):
                score = task.points
                doubt = submission.doubt_about(self._course.assignment.tasks[name], task.status)
                in_doubt = task.status == "flagged" or bool(doubt)
            else:
                score, in_doubt = 0.0 if name in marking.unanswered else None, False
            items[name] = Item(
                basis=basis, auto_score=score, needs_a_look=in_doubt or score is None
            )
        return items


def _why_graded(old: Result | None, submission: Submission) -> str:
    if old is None:
        return "graded"
    if old.is_of(submission):
        return "graded again, with the checks and settings as they are now"
    return "graded again, since the work changed"


def _skipped(old: Result, items: dict[str, Item]) -> dict[str, Basis]:
    """What the marks on items that are no longer assigned were given for, in case they return."""
    given_for = old.last_shown() | {name: hold.given_for for name, hold in old.held.items()}
    return {name: basis for name, basis in given_for.items() if name not in items}


def _files_to_show(marking: Marking, submission: Submission) -> dict[str, bytes]:
    notebooks = marking.notebooks.items()
    files = {
        f"{name}.ipynb": json.dumps(notebook, indent=1).encode() for name, notebook in notebooks
    }
    stamps = (plain_file(submission.folder, name) for name in NBGRADER_FILES)  # for feedback
    return files | marking.linked_files | {file.name: file.read_bytes() for file in stamps if file}
