"""Random terms of a course, against a small model of the rules."""

import random
from contextlib import chdir, suppress
from dataclasses import dataclass, field
from datetime import datetime

import pytest
from nbgrader.converters import GenerateAssignment

from autograder.course import batch, records
from autograder.course.layout import Course
from autograder.grading.report import uniform_report
from tests.helpers import (
    FIRST,
    add_config,
    collected,
    mark,
    notebook_with,
    replace_in,
    run,
    totals,
    zipped,
)
from tests.shipped import ASSIGNMENT, solution_files

TASK, OTHER_TASK_POINTS = "tiny_images", 6
SHARES = {"half": 0.5, "all": 1.0}  # of each task's points, by the version of the code


@dataclass
class Student:
    upload: dict = field(default_factory=dict)  # the code, the answer, and whether it is late
    shown: dict = field(default_factory=dict)  # by item: what a marker has in view
    marks: dict = field(default_factory=dict)  # by item: the score, and what it was given for
    is_settled: bool = False  # graded since the last change


class Term:
    def __init__(self, course, rng, monkeypatch):
        self.course, self.rng, self.monkeypatch = course, rng, monkeypatch
        self.points, self.students = {TASK: 5, FIRST: 2}, {1: Student(), 2: Student()}
        self.uploads, self.totals_seen = 500, 0
        self.may_hold_more = False  # an interruption may cost a marker's Resolve, never the reverse

    def bases(self, student):
        return {name: (student.upload[name], points) for name, points in self.points.items()}

    def total(self, student):
        scores = {TASK: SHARES[student.upload[TASK]] * self.points[TASK]}
        scores[FIRST] = None if student.upload[FIRST] else 0
        for name, (score, basis) in student.marks.items():
            scores[name] = score if basis == self.bases(student)[name] else None
        if None in scores.values() or any(scores[name] > self.points[name] for name in scores):
            return "needs_marking"
        total = sum(scores.values()) + SHARES[student.upload[TASK]] * OTHER_TASK_POINTS
        return 0 if student.upload["late"] else total

    def resubmit(self, number=None):
        student = self.students[number := number or self.rng.choice([1, 2])]
        choices = {TASK: list(SHARES), FIRST: ["", "One.", "Two."], "late": [False, False, True]}
        for name in self.rng.sample(list(choices), 1 if student.upload else 3):
            student.upload[name] = self.rng.choice(choices[name])
        self.uploads += 1
        files = solution_files() | {"version.py": student.upload[TASK].encode()}
        files |= notebook_with(self.course, {FIRST: student.upload[FIRST]})
        late = "LATE_" * student.upload["late"]
        self.download = {f"s_{late}{number}_{self.uploads}_hw.zip": zipped(files)}
        self.collect()
        student.is_settled = False

    def collect(self):
        collected(self.course, self.download)

    def grade(self):
        run(self.course, "grade")
        for student in self.students.values():
            student.shown, student.is_settled = self.bases(student), True

    def interrupt(self):
        """Grading is killed just before it writes a record, for the first to the fourth time."""
        write, countdown = records.write_whole, iter(range(self.rng.randrange(4)))

        def dying(*arguments):
            if next(countdown, None) is None:
                raise SystemError
            write(*arguments)

        with self.monkeypatch.context() as patch, suppress(SystemError):
            patch.setattr(records, "write_whole", dying)
            return self.grade()
        self.may_hold_more = True
        for student in self.students.values():
            student.shown, student.is_settled = {}, False

    def give(self, name):
        number = self.rng.choice([1, 2])
        if (student := self.students[number]).shown:
            resolve = name in student.marks and self.rng.random() < 0.5
            score = student.marks[name][0] if resolve else self.rng.choice([0, 0.5, 1.5, 2])
            mark(self.course, f"canvas-{number}", **{name: None if resolve else score})
            student.marks[name] = score, student.shown[name]
            self.may_hold_more |= not student.is_settled

    def mark(self):
        self.give(FIRST)

    def override(self):
        self.give(TASK)

    def change_points(self):
        name, points = self.rng.choice([TASK, FIRST]), self.rng.choice([1, 2, 5])
        replace_in(
            self.course.root / "scenelab.toml",
            f"\n{name} = {self.points[name]}\n",
            f"\n{name} = {points}\n",
        )
        self.points[name], course = points, Course(self.course.root)
        course.coursedir.assignment_id = ASSIGNMENT
        with chdir(course.root):
            GenerateAssignment(course.coursedir, config=course.config, force=True).start()
        for student in self.students.values():
            student.is_settled = False
            if student.shown:
                student.shown[name] = student.shown[name][0], points

    def export(self):
        exported = totals(self.course)
        for number, student in self.students.items():
            allowed = [self.total(student)] + ["not_graded"] * (not student.is_settled)
            allowed += ["needs_marking"] * (self.may_hold_more and bool(student.marks))
            assert exported[f"canvas-{number}"] in allowed, student
            self.totals_seen += not isinstance(exported[f"canvas-{number}"], str)

    def finish(self):
        """Whatever happened, grading and a look at every mark give every total."""
        self.grade()
        for number, student in self.students.items():
            for name in (FIRST, *student.marks):
                mark(self.course, f"canvas-{number}", **{name: 1})
                student.marks[name] = 1, student.shown[name]
        self.may_hold_more = False
        self.export()


def modelled_jobs(jobs, count, scheduler):
    """Stands in for the grader, which has tests of its own."""
    for key, job in jobs:
        report = uniform_report(job.assignment, job.tasks, "partial", "Modelled.")
        for task in report.tasks.values():
            task.points = task.max_points * SHARES[job.files["version.py"].decode()]
        yield key, report


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_an_exported_total_is_for_the_latest_work_and_settings(course, seed, monkeypatch):
    monkeypatch.setattr(batch, "run_jobs", modelled_jobs)
    add_config(course, 'c.LateSubmissionPlugin.penalty_method = "zero"')
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(ASSIGNMENT, duedate=datetime(2027, 3, 1))
    term = Term(course, rng := random.Random(seed), monkeypatch)
    for number in term.students:
        term.resubmit(number)
    weights = {term.resubmit: 4, term.collect: 1, term.grade: 5, term.interrupt: 1.5}
    weights |= {term.mark: 4, term.override: 2, term.change_points: 0.7}
    for step in rng.choices(list(weights), list(weights.values()), k=30):
        print(step.__name__)
        step()
        term.export()
    term.finish()
    assert term.totals_seen > 2
