"""Bring an LMS download into a course's submitted/ folder."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from nbgrader.api import Student

from autograder.course.layout import Course, read_record, write_whole
from autograder.course.placing import MAX_MB, Refused, place
from autograder.course.submissions import keys_of
from autograder.course.uploads import Upload, by_student, opened
from autograder.files import digest
from autograder.jobs import write_files
from scenelab.errors import ScenelabError
from scenelab.parallel import progress_bar
from scenelab.submission import PACKAGE

ORIGIN_FORMAT = 1


class _Outcome(NamedTuple):
    news: list[str]  # what the instructor has not been told before
    problem: str = ""


def collect(course: Course, source: Path) -> Iterator[str]:
    """Collect everyone's work, and yield a line for each thing that the instructor should know."""
    with opened(source) as files:
        uploads, strays = by_student(files)
        if not uploads:
            raise ScenelabError(f"{source} holds no Canvas or Moodle files, and no students' zips.")
        _enrol(course, uploads)
        refused = 0
        for student, upload in progress_bar(uploads.items(), unit="student"):
            news, problem = _collect_one(course, student, upload)
            if problem:
                refused += 1
                yield f"{student}: NOT COLLECTED: {problem}."
            yield from (f"{student}: {line}" for line in news)
    yield from (f"No student could be told for {path}" for path in strays)
    yield f"Collected {len(uploads) - refused} of {len(uploads)}; uploads are kept in collected/."


def _enrol(course: Course, uploads: dict[str, Upload]) -> None:
    with course.gradebook() as gradebook:
        known = {student for (student,) in gradebook.db.query(Student.id)}
        # Formgrader writes names into its pages as they are.
        names = {id_: re.sub(r"[<>&\"]", " ", upload.name)[:128] for id_, upload in uploads.items()}
        gradebook.db.add_all(Student(id=id_, last_name=names[id_]) for id_ in names.keys() - known)
        gradebook.db.commit()


def _collect_one(course: Course, student: str, upload: Upload) -> _Outcome:
    file, target = course.origin_file(student), course.folder("submitted", student)
    old = read_record(file)
    order = max(part.order for part in upload.files)
    if order and order < old.get("order", 0):
        return _Outcome(["Skipped: a later upload has been collected already."])
    origin: dict[str, Any] = {"format": ORIGIN_FORMAT, "late": upload.late, "order": order}
    origin |= {"problem": "", "notes": [], "submission": ""}
    # Identifies an upload that is too large or damaged to be kept.
    origin["upload"] = digest([(part.path, part.size) for part in upload.files])
    try:
        origin["upload"] = _keep_upload(upload, file.parent)
        if origin["upload"] == old.get("upload") and target.is_dir() and not old["problem"]:
            origin["notes"] = old["notes"]  # and any repair by hand stays
            news: list[str] = []
        else:
            news = origin["notes"] = _unpack(upload, target, file.parent)
    except Refused as refusal:
        # A problem stands until someone changes the submitted folder.
        now = keys_of(target).submission
        origin["problem"] = str(refusal)
        origin["submission"] = old["submission"] if origin["upload"] == old.get("upload") else now
        if origin["submission"] != now:
            return _Outcome(["The same upload as before; your repair is kept."])
        news = [f"To repair it, put the student's files in {target}"]
    write_whole(file, json.dumps(origin, indent=1))
    return _Outcome(news, origin["problem"])


def _keep_upload(upload: Upload, folder: Path) -> str:
    if sum(file.size for file in upload.files) > MAX_MB * 2**20:
        raise Refused(f"it is over {MAX_MB} MB")
    try:
        contents = {
            f"{i}-" + re.sub(r"[^\w.-]+", "_", file.path)[-50:]: file.read()
            for i, file in enumerate(upload.files)
        }
    except Exception as error:
        raise Refused(f"its part of the download is damaged ({error})") from error
    name = f"upload-{digest(contents)[:12]}"
    write_files(folder / name, contents)
    return name


def _unpack(upload: Upload, target: Path, history: Path) -> list[str]:
    placed = place(upload.files)
    notes, names = placed.notes, ", ".join(placed.left_out[:5])
    if not any(name.startswith(PACKAGE) for name in placed.files):
        if placed.left_out or not placed.files:
            raise Refused(f"it holds no {PACKAGE}" + (f", only {names}" if names else ""))
        notes.append(f"There is no {PACKAGE} in it.")
    if more := len(placed.left_out):
        notes.append(f"Not placed: {names}" + (f" and {more - 5} more." if more > 5 else "."))
    new = history / "unpacking"
    shutil.rmtree(new, ignore_errors=True)
    try:
        write_files(new, placed.files)
    except (FileExistsError, IsADirectoryError, NotADirectoryError) as error:
        raise Refused("it uses one name for both a file and a folder") from error
    if target.exists():
        if gone := sorted({file.name for file in target.glob("*.ipynb")} - set(placed.files)):
            notes.append(f"It lacks {', '.join(gone)}, which the earlier submission had.")
        shutil.move(target, tempfile.mkdtemp(prefix="replaced-", dir=history))
        notes.append("This replaces an earlier submission, which is kept.")
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(new, target)
    return notes
