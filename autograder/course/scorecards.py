"""Fill in the class's scorecards, from the gradebook, the records and the roster."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from autograder.course import holds
from autograder.course.enrolment import removed_among
from autograder.course.lateness import Arrival, LatePolicy, stated_time
from autograder.course.layout import Course
from autograder.course.marks import Mark
from autograder.course.records import DamagedRecord, Origin, Result
from autograder.course.roster import Roster
from autograder.course.rubrics import Rubrics
from autograder.course.scheme import read_scheme
from autograder.course.scorecard import GRADED, NEEDS_MARKING, Judgement, Scorecard
from autograder.course.teams import Owners, find_owners, upload_names
from autograder.grading.report import NOT_GRADED, Report
from autograder.nbgrader.gradebook import Entry, enrolled, read_entries
from autograder.nbgrader.history import GRADER, Change, add_changes
from autograder.submissions.submission import Submission
from autograder.times import now
from scenelab.assignment import Assignment

LATE_PENALTY = "late penalty"  # in the history, in place of a task's or question's id
NO_SUBMISSION = "No submission."
NO_TIME = "The late penalty depends on when this came in, which is not known."


def read_scorecards(
    course: Course, *, code_only: bool = False, only: Collection[str] | None = None
) -> list[Scorecard]:
    """Everyone in the gradebook, on the roster or with a submission.

    `code_only` leaves written answers out. The gradebook's times and late penalties are brought
    up to date on the way.
    """
    roster = Roster(course)
    listed = {
        id_.casefold() for person in roster.people.values() for id_ in (person.id, person.login)
    }
    with course.gradebook() as gradebook:
        uploads = upload_names(course, gradebook) if roster.people else {}
        owners = find_owners(roster.people.values(), uploads)
        filler = _Filler(course, gradebook, roster, code_only)
        people, entries = enrolled(gradebook), read_entries(gradebook, filler.scheme.id, only)
        students = {
            *course.students(),
            *(i for i in people if i in uploads or i.casefold() not in listed),
        }
        students -= {*removed_among(course, gradebook, students)}
        chosen = sorted(students if only is None else students.intersection(only))
        scorecards = [Scorecard(id_, *people.get(id_, ("", "", ""))) for id_ in chosen]
        for scorecard in scorecards:
            scorecard.members = owners.of_work.get(scorecard.id, [])
            try:
                filler.complete(scorecard, entries.get(scorecard.id))
            except DamagedRecord as damage:
                scorecard.status, scorecard.reasons = NOT_GRADED, [str(damage)]
            if scorecard.id in uploads and not scorecard.members:
                scorecard.remarks.append(f"Nobody in {roster.file.name} has this work.")
            scorecard.assign_to(scorecard.members)
        add_changes(gradebook.db, filler.changes)
        gradebook.db.commit()
    return scorecards + (list(_without_work(owners)) if only is None else [])


def _without_work(owners: Owners) -> Iterator[Scorecard]:
    for person in owners.without_work:
        scorecard = Scorecard(person.id, is_from_roster=True, reasons=[NO_SUBMISSION])
        if several := owners.in_doubt.get(person.id):
            scorecard.status = NOT_GRADED
            scorecard.reasons = [
                f"Their work could be {' or '.join(several)}. "
                "Take out the others with `nbgrader db student remove ID --force`."
            ]
        scorecard.assign_to([person])
        yield scorecard


class _Filler:
    def __init__(self, course: Course, gradebook: Any, roster: Roster, code_only: bool) -> None:
        self._course, self.scheme = course, read_scheme(course, gradebook)
        self._roster, self._policy = roster, LatePolicy(course, self.scheme, roster)
        self._rubrics = Rubrics(course.assignment, gradebook, self.scheme.id)
        self._counted = self.scheme.counted(code_only=code_only)
        self._advice = f"run {course.command('grade')}."
        self.changes: list[Change] = []

    def complete(self, scorecard: Scorecard, entry: Entry | None) -> None:
        course, student = self._course, scorecard.id
        submission = course.submission(student)
        origin = Origin.read(course.origin_file(student))
        if origin:
            scorecard.upload_name, scorecard.remarks = origin.name, list(origin.notes)
        arrival = self._add_lateness(scorecard, origin, entry)
        result = Result.read(course.result_file(student))
        if result and entry:
            scorecard.running_total = self._running_total(student, result, entry, arrival)
        if reason := self._why_not_graded(submission, origin, result, entry):
            scorecard.status, scorecard.reasons = NOT_GRADED, [reason]
        elif result and entry:
            marks = self._add_marks(scorecard, result, entry)
            _add_status(scorecard, result.report, submission, course.assignment)
            self._store_penalties(scorecard, entry, self._policy.penalties(student, arrival, marks))
            self._add_penalty(scorecard, arrival)
        else:
            scorecard.reasons.append(NO_SUBMISSION)

    def _running_total(
        self, student: str, result: Result, entry: Entry, arrival: Arrival | None
    ) -> float:
        marks: dict[str, float] = {}
        for name, grade in entry.grades.items():
            if name in result.items:
                mark = grade.auto_score if grade.manual_score is None else grade.manual_score
                marks[name] = (mark or 0) + (grade.extra_credit or 0)
        assigned = {name: mark for name, mark in marks.items() if name in self.scheme.points}
        penalties = self._policy.penalties(student, arrival, assigned)
        return round(sum(marks.values()) - sum(penalties.values()), 2)

    def _add_lateness(
        self, scorecard: Scorecard, origin: Origin | None, entry: Entry | None
    ) -> Arrival | None:
        stated = stated_time(self._course, scorecard.id)
        if entry and not self._course.folder("submitted", scorecard.id).is_dir():
            stated = entry.submission.timestamp
        elif entry:  # Formgrader calls work autograded only while this equals timestamp.txt
            entry.submission.timestamp = stated
        listed = self._roster.times_of(scorecard.members)
        scorecard.timestamp = max(listed, default=stated)
        if origin and origin.is_older_than(listed):
            scorecard.remarks.append("The LMS may have newer work. Download and collect again.")
        extension = entry.submission.extension if entry else None
        arrival = self._policy.arrival(stated, origin, scorecard.members, extension)
        scorecard.lateness = self._policy.account(arrival)
        scorecard.late = bool(scorecard.lateness)
        if origin and origin.late and not self.scheme.due:
            scorecard.late = True
            scorecard.remarks.append("Late, with no penalty: the assignment has no due date.")
        return arrival

    def _add_penalty(self, scorecard: Scorecard, arrival: Arrival | None) -> None:
        if self._policy.is_in_doubt(scorecard.id, arrival, scorecard.marks):
            scorecard.reasons.append(
                f"{NO_TIME} {self._course.command('roster')} says how to give it."
            )
            scorecard.status = NEEDS_MARKING if scorecard.status == GRADED else scorecard.status
        else:
            penalties = self._policy.penalties(scorecard.id, arrival, scorecard.marks)
            scorecard.penalty = round(sum(penalties.values()), 2)

    def _store_penalties(self, scorecard: Scorecard, entry: Entry, new: dict[str, float]) -> None:
        notebooks = entry.notebooks
        before = round(sum(row.late_submission_penalty or 0 for row in notebooks.values()), 2)
        for name, row in notebooks.items():
            row.late_submission_penalty = new.get(name) or None
        if before != (after := round(sum(new.values()), 2)):
            place = self.scheme.id, scorecard.id, LATE_PENALTY, now(), GRADER
            self.changes.append(
                Change(
                    *place, before or None, after or None, scorecard.lateness or "It is on time."
                )
            )

    def _why_not_graded(
        self,
        submission: Submission,
        origin: Origin | None,
        result: Result | None,
        entry: Entry | None,
    ) -> str:
        if origin and origin.problem and origin.submission in (None, submission.files_key):
            return f"Not collected: {origin.problem}."
        if submission.problem:
            return submission.problem
        if not (result and entry):
            return f"The work is new: {self._advice}" if submission.exists else ""
        is_same_work = result.is_of(submission) or not submission.exists
        points = {name: item.basis.points for name, item in result.items.items()}
        is_same_scheme = points == self.scheme.points and result.rules == self._course.rules
        if not (result.finished and is_same_work and is_same_scheme):
            return f"The work, the checks or the settings are new: {self._advice}"
        if holds.has_foreign_marks(result, entry.grades):
            return f"The gradebook has automatic marks that scenelab did not write: {self._advice}"
        return ""

    def _add_marks(
        self, scorecard: Scorecard, result: Result, entry: Entry
    ) -> dict[str, float | None]:
        """Returns all the marks, even those that are not counted."""
        marks: dict[str, float | None] = {}
        waiting = holds.waiting(result, entry.grades)
        for name, most in self.scheme.points.items():
            grade, reason = entry.grades[name], ""
            auto, manual = grade.auto_score, grade.manual_score
            if name in waiting:
                reason = holds.reason_for(
                    self._course, name, waiting[name], result.items[name].basis
                )
            elif manual is not None and manual > most:
                reason = (
                    f"your {manual:g} is above its {most:g} points. More goes in as extra credit."
                )
            elif None not in (auto, manual) and manual < auto and name not in entry.details:
                scorecard.remarks.append(
                    f"{name}: your {manual:g} overrides the grader's {auto:g}."
                )
            mark = manual if manual is not None else None if grade.needs_manual_grade else auto
            marks[name] = None if mark is None or reason else mark + (grade.extra_credit or 0)
            if reason and name in self._counted:
                scorecard.reasons.append(f"{name}: {reason}")
        scorecard.marks = {name: marks[name] for name in self._counted}
        scorecard.judgements = {name: self._judgement(entry, name) for name in self._counted}
        scorecard.report = result.report
        return marks

    def _judgement(self, entry: Entry, name: str) -> Judgement:
        score, points = entry.grades[name].manual_score, self.scheme.points[name]
        comment = (entry.comments[name].manual_comment or "") if name in entry.comments else None
        if score is None and not comment:
            return Judgement([], "", has_points=False)
        mark, rubric = Mark.of(score, entry.details.get(name), comment), self._rubrics[name]
        adds_up = rubric.score(mark.items, points) == score
        items = [
            (item.text, round(item.share * points, 2) if adds_up else None)
            for item in rubric.among(mark.items)
        ]
        return Judgement(items, mark.comment, has_points=score is not None)


def _add_status(
    scorecard: Scorecard, report: Report, submission: Submission, assignment: Assignment
) -> None:
    open_items = {name for name, mark in scorecard.marks.items() if mark is None}
    scorecard.status = NEEDS_MARKING if open_items else GRADED
    troubles = defaultdict(list)
    for name, task in report.tasks.items():
        if name in open_items and task.points is None:
            scorecard.status = NOT_GRADED
            troubles[task.messages[0]].append(name)
        elif name in open_items and task.status == "flagged":
            troubles["Flagged: implausibly high accuracy."].append(name)
        elif name in open_items and (
            doubt := submission.doubt_about(assignment.tasks[name], task.status)
        ):
            troubles[f"{doubt} Look, and give it points."].append(name)
    scorecard.reasons += [f"{', '.join(names)}: {text}" for text, names in troubles.items()]
