"""Bring an LMS download into a course's submitted/ folder."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.assignment.full import FullAssignment
from autograder.course.enrolment import removal_notice, removed_among
from autograder.course.lateness import stated_time
from autograder.course.layout import Course
from autograder.course.records import DamagedRecord, Origin
from autograder.course.roster import Person, Roster
from autograder.course.teams import find_owners
from autograder.files import digest
from autograder.lms.uploads import ANONYMOUS, Upload, by_student
from autograder.nbgrader.gradebook import assignment_id, enrol, enrolled
from autograder.submissions.archives import MAX_MB, Refused, opened, refusing_damage
from autograder.submissions.locating import locate_work
from autograder.times import now, time_text
from scenelab.errors import ScenelabError
from scenelab.parallel import progress_bar
from scenelab.workspace.files import contents, write_files
from scenelab.workspace.work import MB, PACKAGE

_INTERRUPTED = "collecting it was cut short; collect again"
_ABOUT_ANONYMOUS = (
    "This download is anonymous, and Canvas's gradebook has no such ids, so export cannot fill it. "
    "Before you mark, turn off anonymous grading in Canvas and collect a new download. Or type the "
    "totals of `scenelab course export` into SpeedGrader."
)


def collect(course: Course, source: Path) -> Iterator[str]:
    """Collect everyone's work, and yield a line for each thing that the instructor should know."""
    with course.lock(), course.gradebook() as gradebook, opened(source) as files:
        uploads, strays = by_student(files, _upload_names(course))
        if not uploads:
            raise ScenelabError(f"{source} holds no Canvas or Moodle files, and no students' zips.")
        removed = removed_among(course, gradebook, uploads)
        wanted = {student: upload for student, upload in uploads.items() if student not in removed}
        roster = Roster(course)
        owners = find_owners(roster.people.values(), {i: u.name for i, u in wanted.items()})
        _enrol(gradebook, wanted)
        assignment, collected = assignment_id(gradebook, course.name), 0
        for student, upload in progress_bar(wanted.items(), unit="student"):
            one = _OneUpload(
                course, student, upload, assignment, roster, owners.of_work.get(student, [])
            )
            try:
                one.collect()
            except OSError as error:
                where = error.filename or course.origin_file(student).parent
                raise ScenelabError(
                    f"Cannot write {where}: {error.strerror or error}. Collecting stopped at "
                    f"{student}, and nothing is lost. Put that right, and collect again."
                ) from error
            collected += not one.problem
            if one.problem:
                yield f"{student}: NOT COLLECTED: {one.problem}."
            yield from (f"{student}: {line}" for line in one.news)
    yield from map(removal_notice, removed)
    yield from (f"No student could be told for {path}" for path in strays)
    if any(student.startswith(ANONYMOUS) for student in uploads):
        yield _ABOUT_ANONYMOUS
    kept_in = course.own_path("collected").name
    yield f"Collected {collected} of {len(uploads)}; uploads are kept in {kept_in}/."


def _upload_names(course: Course) -> dict[str, str]:
    """Of every assignment, so that a student has one id in the whole course."""
    files = sorted(course.root.glob("collected*/*/origin.json"))
    origins = {file.parent.name: Origin.read_if_whole(file) for file in files}
    return {student: origin.name for student, origin in origins.items() if origin and origin.name}


def _enrol(gradebook: Any, uploads: dict[str, Upload]) -> None:
    new = uploads.keys() - enrolled(gradebook).keys()
    # Formgrader does not escape a name.
    enrol(gradebook, {id_: re.sub(r"[<>&\"]", " ", uploads[id_].name)[:128] for id_ in new})


class _OneUpload:
    def __init__(
        self,
        course: Course,
        student: str,
        upload: Upload,
        assignment: str,
        roster: Roster,
        people: list[Person],
    ) -> None:
        self._course, self._student, self._upload = course, student, upload
        self._roster, self._people = roster, people
        self._file, self._target = course.origin_file(student), course.folder("submitted", student)
        self._old = Origin.read_if_whole(self._file)
        self._origin = Origin(
            assignment=assignment,
            name=upload.name,
            # Identifies an upload that is too large or damaged to be kept.
            upload=digest([(file.path, file.size) for file in upload.files]),
            order=upload.order,
            attachments={path: number for path, number in upload.lms_order.items() if number},
            collected=now(),
            late=bool(upload.late),
        )
        self.news: list[str] = []  # what the instructor has not been told before
        self.problem = ""

    def collect(self) -> None:
        old, origin = self._old, self._origin
        if old and 0 < origin.order < old.order:
            self.news.append("Skipped: a later upload has been collected already.")
            return
        try:
            parts = _parts(self._upload)
            origin.upload = f"upload-{digest(parts)[:12]}"
            kept = self._file.parent / origin.upload
            if old and not (origin.order or self._is_repeat) and kept.is_dir():
                self.news.append(
                    "Skipped: this very upload has been replaced by a later one. "
                    f"To go back to it, delete {kept} and collect again."
                )
                return
            if old and self._is_repeat and self._target.is_dir() and not old.problem:
                origin.notes, origin.not_before = old.notes, old.not_before  # and repairs stay
            else:
                self._carry_over_time()
                self._mark_as_interrupted()
                write_files(kept, parts)
                self._replace_submission()
        except Refused as refusal:
            self._refuse(str(refusal))
        origin.write(self._file)

    @property
    def _is_repeat(self) -> bool:
        old, origin = self._old, self._origin
        return old is not None and (old.upload, old.order) == (origin.upload, origin.order)

    def _mark_as_interrupted(self) -> None:
        """Until the new work is in place, no total is exported for the old."""
        self._origin.model_copy(update={"problem": _INTERRUPTED}).write(self._file)

    def _refuse(self, problem: str) -> None:
        """The problem stands until someone changes the submitted folder."""
        old, origin, key = self._old, self._origin, self._course.submission(self._student).files_key
        origin.problem, origin.submission = problem, key
        self._carry_over_time()
        if old and self._is_repeat and old.submission not in (None, key):
            origin.submission = old.submission
            self.news.append("The same upload as before; your repair is kept.")
        else:
            self.problem = problem
            self.news.append(f"To repair it, put the student's files in {self._target}")

    def _replace_submission(self) -> None:
        files, notes = _unpacked(self._upload, self._course.assignment)
        history, target = self._file.parent, self._target
        shutil.rmtree(new := history / "unpacking", ignore_errors=True)
        write_files(new, files)
        if target.exists():
            if gone := sorted({file.name for file in target.glob("*.ipynb")} - set(files)):
                notes.append(f"It lacks {', '.join(gone)}, which the earlier submission had.")
            shutil.move(target, tempfile.mkdtemp(prefix="replaced-", dir=history))
            notes.append("This replaces an earlier submission, which is kept.")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(new, target)
        self._origin.notes = notes
        self.news += notes

    def _carry_over_time(self) -> None:
        """A newer upload came no earlier than the last, unless the LMS says that it is on time."""
        times = [self._old.not_before, *self._take_old_times(self._old)] if self._old else []
        if self._upload.late is False:
            return
        try:
            if stated := stated_time(self._course, self._student):
                times = [stated]
        except DamagedRecord as damage:
            self.news.append(f"{damage} It is not carried over.")
        if time := max(filter(None, times), default=None):
            self._origin.not_before = time
            earliest = time_text(time, self._course.zone)
            self.news.append(f"The new upload counts as handed in no earlier than {earliest}.")

    def _take_old_times(self, old: Origin) -> list[datetime]:
        """Out of the roster. A time since the last collection is the new upload's, and stays."""
        times = self._roster.times_of(self._people)
        if self._is_repeat or old.is_older_than(times):
            return []
        if self._roster.forget_times(self._people):
            self.news.append(f"The earlier upload's time is cleared from {self._roster.file.name}.")
        return times


def _parts(upload: Upload) -> dict[str, bytes]:
    files = [file for file in upload.files if not file.is_folder]
    if sum(file.size for file in files) > MAX_MB * MB:
        raise Refused(f"it is over {MAX_MB} MB")
    with refusing_damage("its part of the download"):
        names = (re.sub(r"[^\w.-]+", "_", file.path)[-50:] for file in files)
        return {
            f"{i}-{name}": f.read() for i, (name, f) in enumerate(zip(names, files, strict=True))
        }


def _unpacked(upload: Upload, assignment: FullAssignment) -> tuple[dict[str, bytes], list[str]]:
    located = locate_work(upload.files, assignment, upload.lms_order)
    work, notes = located.work, upload.notes + located.notes
    if not (work.has_code or work.notebooks):
        names = ", ".join(file.name for file in work.files.values() if not file.is_folder)
        raise Refused(f"it holds no {PACKAGE}" + (f", only {names[:200]}" if names else ""))
    if not work.has_code:
        notes.append(f"There is no {PACKAGE} in it, so its tasks will wait for you.")
    with refusing_damage("a file in it"):
        return contents(work.files), notes + work.left_out_lines(5)
