"""The class report, and one feedback page for each student."""

import statistics
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

from autograder.course.layout import Course, write_whole
from autograder.course.standings import GRADED, NOT_SUBMITTED, Standing, current_scheme
from autograder.course.submissions import Submission
from autograder.nbgrader.display import Display
from autograder.report import points_text
from scenelab.datasets import describe_name
from scenelab.tasks import Task

LEADERS, MISTAKES = 5, 12


@cache
def _templates() -> Environment:
    loader = ChoiceLoader([PackageLoader("autograder.course"), PackageLoader("scenelab")])
    environment = Environment(loader=loader, autoescape=True)
    environment.filters |= {"points": points_text, "described": describe_name}
    return environment


def write_feedback(course: Course, standings: Sequence[Standing], folder: Path) -> list[str]:
    """A page for everyone whose marking is finished, and no other. Returns what to tell."""
    scheme, template = current_scheme(course), _templates().get_template("feedback.html")
    finished = {s.id: s for s in standings if s.status == GRADED}
    for student in {*course.students(), *(s.id for s in standings)} - finished.keys():
        (folder / f"{student}.html").unlink(missing_ok=True)
    for student, standing in finished.items():
        writings = Submission(course.folder("submitted", student)).writings
        display, answers = Display(writings), {}
        for name in (name for name in scheme.questions if name in standing.marks):
            cells = writings.answers(name, scheme.notebook_of[name])
            answers[name] = Markup(display.answer(cells)) if cells else ""
        out_of = scheme.required_points(code_only=not answers)
        page = template.render(
            s=standing, settings=course.settings, scheme=scheme, answers=answers, out_of=out_of
        )
        write_whole(folder / f"{student}.html", page)
    held = [s for s in standings if s.status not in (GRADED, NOT_SUBMITTED)]
    return [
        *(f"Held back {s.id}: {s.why_held}" for s in held),
        f"Wrote {len(finished)} pages to {folder}",
    ]


def write_report(course: Course, standings: Sequence[Standing], file: Path) -> None:
    settings = course.settings
    graded = [s for s in standings if s.report and s.report.total is not None]
    scores = [sum(s.marks.get(task.id) or 0 for task in settings.tasks) for s in graded]
    most = sum(settings.points_for(task.id) for task in settings.tasks) or 1
    counts, edges = np.histogram(np.minimum(scores, most), 10, (0, most))
    page = (
        _templates()
        .get_template("report.html")
        .render(
            course=course.root.name,
            settings=settings,
            statuses=Counter(s.status.replace("_", " ") for s in standings),
            median=statistics.median(scores) if scores else None,
            most=most,
            bins=list(zip(edges[:-1], edges[1:], counts, strict=True)),
            tallest=max(1, counts.max()),
            tasks=[_task_summary(task, graded) for task in settings.tasks] if graded else [],
            mistakes=_commonest_mistakes(graded),
            attention=[s for s in standings if s.attention],
        )
    )
    write_whole(file, page)


def _task_summary(task: Task, graded: Sequence[Standing]) -> dict[str, Any]:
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


def _commonest_mistakes(graded: Sequence[Standing]) -> list[tuple[str, str, int, str]]:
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
