"""One feedback page for each student, and the zips that deliver them through an LMS."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from markupsafe import Markup

from autograder.course.layout import Course
from autograder.course.records import Origin
from autograder.course.scheme import Scheme, current_scheme, read_given
from autograder.course.scorecard import GRADED, Scorecard, held_back
from autograder.course.verdicts import ABOUT_HIDDEN_DATA, task_verdicts
from autograder.files import write_whole
from autograder.lms import feedback_zips
from autograder.marking.answers import Answers
from autograder.marking.code import StudentSources
from autograder.marking.given import Given
from autograder.pages.templating import templates

FOLDER = "feedback_pages"


class FeedbackPages:
    def __init__(self, course: Course, scheme: Scheme, given: Given) -> None:
        self._course, self._scheme, self._given = course, scheme, given
        self.questions = {name: Markup(given.question(name)) for name in scheme.questions}

    def page_for(self, card: Scorecard) -> str:
        assignment, scheme = self._course.assignment, self._scheme
        submission = self._course.submission(card.id)
        answers = Answers(self._given, submission.writings, scheme.questions)
        sources = StudentSources(submission.code, assignment)
        verdicts = task_verdicts(assignment, card)
        asked = [name for name in scheme.questions if name in card.marks]
        return (
            templates()
            .get_template("feedback.html")
            .render(
                assignment=assignment.name,
                s=card,
                scheme=scheme,
                out_of=scheme.required_points(code_only=not asked),
                verdicts=verdicts,
                code={
                    v.task.id: sources.of_task(v.task, v.messages)
                    for v in verdicts
                    if v.messages or (v.lost and v.override)
                },
                about_hidden_data=ABOUT_HIDDEN_DATA,
                questions=self.questions,
                answers={name: answers.answer(name, scheme.notebook_of[name]) for name in asked},
            )
        )


def write_feedback(course: Course, scorecards: Sequence[Scorecard]) -> Iterator[str]:
    """A page for everyone whose marking is finished, and no other. Yields what to tell."""
    scheme, folder = current_scheme(course), course.own_path(FOLDER)
    pages = FeedbackPages(course, scheme, read_given(course, scheme))
    finished = {card.id: card for card in scorecards if card.status == GRADED}
    for student in {*course.students(), *course.recorded_students()} - finished.keys():
        (folder / f"{student}.html").unlink(missing_ok=True)
    for student, card in finished.items():
        write_whole(folder / f"{student}.html", pages.page_for(card))
    yield from (f"Held back {line}" for line in held_back(scorecards))
    yield f"Wrote {len(finished)} pages to {folder}"

    def page(card: Scorecard) -> bytes:
        return (folder / f"{card.id}.html").read_bytes()

    canvas = (
        feedback_zips.for_canvas(student, attachments, page(card))
        for student, card in finished.items()
        if (attachments := _canvas_attachments(course, student))
    )
    moodle = (
        feedback_zips.for_moodle(person.id, person.name, page(card))
        for card in finished.values()
        for person in card.members
        if person.id.startswith("moodle-")
    )
    yield from _write_zip(
        course.own_path("feedback_canvas.zip"), canvas, "Canvas's Re-Upload Submissions"
    )
    yield from _write_zip(
        course.own_path("feedback_moodle.zip"), moodle, "Moodle's Upload multiple feedback files"
    )
    if count := sum(id_.startswith("moodle-") and not c.members for id_, c in finished.items()):
        yield (
            f"Moodle's zip lacks {count} of the pages. Give its grading worksheet to "
            f"{course.command('roster FILE')} first. Only that tells teams from students."
        )


def _canvas_attachments(course: Course, student: str) -> dict[str, int]:
    origin = Origin.read_if_whole(course.origin_file(student))
    if not (origin and origin.order):
        return {}
    return origin.attachments or {"submission.zip": origin.order}  # older records name no file


def _write_zip(target: Path, files: Iterable[tuple[str, bytes]], use: str) -> Iterator[str]:
    """An old zip never stays, since it may hold a page that has been withdrawn."""
    target.unlink(missing_ok=True)
    with zipfile.ZipFile(
        partial := target.with_name(f".{target.name}.new"), "w", zipfile.ZIP_DEFLATED
    ) as archive:
        for name, content in files:
            archive.writestr(name, content)
    if archive.filelist:
        yield f"Wrote {partial.replace(target)}, for {use}."
    partial.unlink(missing_ok=True)
