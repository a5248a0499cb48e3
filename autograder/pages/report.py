"""The class report."""

import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from autograder.course.layout import Course
from autograder.course.scorecards import Scorecard
from autograder.files import write_whole
from autograder.pages.templating import templates
from scenelab.assignment import Task

LEADERS, MISTAKES = 5, 12


def write_report(course: Course, scorecards: Sequence[Scorecard], file: Path) -> None:
    tasks = course.assignment.tasks.values()
    graded = [s for s in scorecards if s.report and s.report.total is not None]
    scores = [sum(s.marks.get(task.id) or 0 for task in tasks) for s in graded]
    most = sum(task.points for task in tasks) or 1
    counts, edges = np.histogram(np.minimum(scores, most), 10, (0, most))
    page = (
        templates()
        .get_template("report.html")
        .render(
            course=f"{course.root.name}, {course.name}",
            images=course.assignment.images,
            statuses=Counter(s.status.replace("_", " ") for s in scorecards),
            median=statistics.median(scores) if scores else None,
            most=most,
            bins=list(zip(edges[:-1], edges[1:], counts, strict=True)),
            tallest=max(1, counts.max()),
            tasks=[_task_summary(task, graded) for task in tasks] if graded else [],
            mistakes=_commonest_mistakes(graded),
            attention=[s for s in scorecards if s.attention],
        )
    )
    write_whole(file, page)


def _task_summary(task: Task, graded: Sequence[Scorecard]) -> dict[str, Any]:
    results = [
        (s, s.report.tasks[task.id]) for s in graded if s.report and task.id in s.report.tasks
    ]
    ranked = [(r.accuracy, s.name) for s, r in results if r.accuracy and r.status != "flagged"]
    return {
        "task": task,
        "passed": sum(r.status == "passed" for _, r in results) / max(1, len(results)),
        "started": sum(r.status != "not_started" for _, r in results),
        "dataset": next((r.dataset for _, r in results if r.dataset), ""),
        "leaders": sorted(ranked, key=lambda pair: -pair[0])[:LEADERS],
    }


def _commonest_mistakes(graded: Sequence[Scorecard]) -> list[tuple[str, str, int, str]]:
    """Task, failed check, number of students, and one student's message."""
    counts: Counter[tuple[str, str]] = Counter()
    examples = {}
    for report in (s.report for s in graded if s.report):
        for name, result in report.tasks.items():
            for message in result.messages if result.status != "not_started" else []:
                title, _, text = message.partition("\n")
                key = name, title.removeprefix("x ")
                counts[key] += 1
                examples[key] = " ".join(text.split())
    return [(*key, count, examples[key]) for key, count in counts.most_common(MISTAKES)]
