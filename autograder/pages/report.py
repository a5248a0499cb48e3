"""The class report."""

import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import numpy as np

from autograder.course.address import marking_address
from autograder.course.layout import Course
from autograder.course.scheme import Scheme, current_scheme
from autograder.course.scorecard import GRADED, Scorecard, by_person
from autograder.files import write_whole
from autograder.pages import feedback
from autograder.pages.findings import commonest_mistakes, concerns
from autograder.pages.leaderboard import leaderboard
from autograder.pages.templating import templates
from scenelab.assignment import Task

LEADERS, MISTAKES = 5, 12


def write_report(course: Course, scorecards: Sequence[Scorecard]) -> Path:
    scheme = current_scheme(course)
    graded = [s for s in scorecards if s.report and s.report.total is not None]
    totals = [s.total for s in by_person(scorecards) if s.total is not None]
    code = [_sum(s, scheme.tasks) or 0 for s in graded]
    marking = marking_address(course).without_token
    page = (
        templates()
        .get_template("report.html")
        .render(
            course=f"{course.root.name}, {course.name}",
            images=course.assignment.images,
            statuses=Counter(s.status for s in by_person(scorecards)),
            concerns=concerns(scorecards),
            marking=marking,
            students=[row for card in scorecards for row in _rows(course, scheme, card, marking)],
            has_teams=any(card.team for card in scorecards),
            out_of=scheme.required_points(),
            totals=_spread(totals, scheme.required_points()),
            code=_spread(code, scheme.required_points(code_only=True)),
            tasks=[_task_summary(task, graded) for task in course.assignment.tasks.values()]
            if graded
            else [],
            boards=[
                (task, leaderboard(task, scorecards))
                for task in course.assignment.tasks.values()
                if task.leaderboard
            ],
            questions=[_question_summary(name, scheme, graded) for name in scheme.questions],
            mistakes=commonest_mistakes([s.report for s in graded if s.report], MISTAKES),
        )
    )
    write_whole(file := course.own_path("report.html"), page)
    return file


def _sum(card: Scorecard, names: Sequence[str]) -> float | None:
    """None while one of them has no mark."""
    marks = [card.marks.get(name) for name in names]
    return None if None in marks else round(sum(filter(None, marks)), 2)


def _rows(course: Course, scheme: Scheme, card: Scorecard, marking: str) -> list[dict[str, Any]]:
    links = {}
    if card.report:
        links["marking"] = f"{marking}student?{urlencode({'id': card.id})}"
    if card.status == GRADED:
        page = course.own_path(feedback.FOLDER) / f"{card.id}.html"
        preview = f"{marking}feedback?{urlencode({'id': card.id})}"
        links["feedback"] = quote(f"{page.parent.name}/{page.name}") if page.exists() else preview
    points = {"code": _sum(card, scheme.tasks), "answers": _sum(card, scheme.questions)}
    return [{"card": own, "links": links} | points for own in by_person([card])]


def _spread(scores: Sequence[float], most: float) -> dict[str, Any] | None:
    if not scores:
        return None
    counts, edges = np.histogram(np.clip(scores, 0, most or 1), 10, (0, most or 1))
    bins = zip(edges[:-1], edges[1:], counts, counts / counts.max(), strict=True)
    return {"median": statistics.median(scores), "most": most, "bins": list(bins)}


def _question_summary(name: str, scheme: Scheme, graded: Sequence[Scorecard]) -> dict[str, Any]:
    marks = [mark for s in graded if (mark := s.marks.get(name)) is not None]
    items = Counter(text for s in graded for text, lost in s.judgements[name].items if lost != 0)
    return {
        "id": name,
        "most": scheme.points[name],
        "waiting": len(graded) - len(marks),
        "mean": statistics.mean(marks) if marks else None,
        "commonest": items.most_common(1),
    }


def _task_summary(task: Task, graded: Sequence[Scorecard]) -> dict[str, Any]:
    results = [
        (s, s.report.tasks[task.id]) for s in graded if s.report and task.id in s.report.tasks
    ]
    marks = [mark for s in graded if (mark := s.marks.get(task.id)) is not None]
    ranked = [(r.accuracy, s.name) for s, r in results if r.accuracy and r.status != "flagged"]
    return {
        "task": task,
        "passed": sum(mark >= task.points for mark in marks) / max(1, len(marks)),
        "mean": statistics.mean(marks) if marks else None,
        "started": sum(r.status != "not_started" for _, r in results),
        "dataset": next((r.dataset for _, r in results if r.dataset), ""),
        # A name beside an accuracy would give away whose a nickname is.
        "leaders": [] if task.leaderboard else sorted(ranked, key=lambda pair: -pair[0])[:LEADERS],
    }
