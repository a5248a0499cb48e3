"""One feedback page for each student."""

from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from autograder.course.layout import Course
from autograder.course.scheme import current_scheme
from autograder.course.scorecards import GRADED, NOT_SUBMITTED, Scorecard
from autograder.files import write_whole
from autograder.marking.display import Display
from autograder.pages.templating import templates


def write_feedback(course: Course, scorecards: Sequence[Scorecard], folder: Path) -> list[str]:
    """A page for everyone whose marking is finished, and no other. Returns what to tell."""
    scheme, template = current_scheme(course), templates().get_template("feedback.html")
    finished = {s.id: s for s in scorecards if s.status == GRADED}
    for student in {*course.students(), *(s.id for s in scorecards)} - finished.keys():
        (folder / f"{student}.html").unlink(missing_ok=True)
    for student, scorecard in finished.items():
        writings = course.submission(student).writings
        display, answers = Display(writings), {}
        for name in (name for name in scheme.questions if name in scorecard.marks):
            cells = writings.answers(name, scheme.notebook_of[name])
            answers[name] = Markup(display.answer(cells)) if cells else ""
        out_of = scheme.required_points(code_only=not answers)
        page = template.render(
            s=scorecard,
            tasks=course.assignment.tasks.values(),
            scheme=scheme,
            answers=answers,
            out_of=out_of,
        )
        write_whole(folder / f"{student}.html", page)
    held = [s for s in scorecards if s.status not in (GRADED, NOT_SUBMITTED)]
    return [
        *(f"Held back {s.id}: {s.why_held}" for s in held),
        f"Wrote {len(finished)} pages to {folder}",
    ]
