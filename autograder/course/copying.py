"""`scenelab course similar`: the class against itself, the reference and earlier terms."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.assignment.full import FullAssignment
from autograder.authoring.catalogue import solution_files
from autograder.course.enrolment import removed_among
from autograder.course.layout import Course
from autograder.lms.uploads import by_student
from autograder.release.stubs import stub_files
from autograder.similarity.fingerprints import Piece, fingerprints, pieces_of
from autograder.similarity.ranking import Pair, rank_pairs
from autograder.submissions.archives import Refused, opened, refusing_damage
from autograder.submissions.locating import locate_work
from autograder.submissions.submission import Submission
from scenelab.errors import ScenelabError
from scenelab.parallel import progress_bar
from scenelab.workspace.files import contents
from scenelab.workspace.folder import holds_code

REFERENCE = "the reference"  # which no student's id can be
_MOSTLY = 0.8  # of the reference's fingerprints in a module

Code = dict[str, bytes]


@dataclass
class Comparison:
    students: list[str]
    pairs: list[Pair]
    with_reference: dict[str, list[str]]  # by student, the modules that are mostly the reference's
    notices: list[str]
    code: dict[str, Code]
    functions: Collection[str]  # of the tasks

    def pieces(self, name: str) -> list[Piece]:
        return pieces_of(self.code[name], self.functions)


def compare(course: Course, earlier: Sequence[Path], most: int) -> Comparison:
    assignment, notices = course.assignment, list[str]()
    functions, stubs = list(assignment.task_of_function), stub_files(assignment)

    def prints_of(code: Code) -> set[bytes]:
        return fingerprints(pieces_of(code, functions))

    current = dict(_current_work(course, notices))
    if not current:
        raise ScenelabError(f"There is no submission in {course.folder('submitted', '*')}.")
    others = {REFERENCE: {p: text for p, text in solution_files(assignment).items() if p in stubs}}
    for place in earlier:
        found = _earlier_work(place, assignment, notices)
        if not (named := {f"{place}: {name}": code for name, code in found if code}):
            raise ScenelabError(f"{place} holds no students' code.")
        others |= named

    given = prints_of(stubs)
    prints = {name: prints_of(current[name]) for name in progress_bar(current, unit="student")}
    pairs = rank_pairs(prints, {name: prints_of(others[name]) for name in others}, given, most)
    with_reference = defaultdict(list)
    for path, text in others[REFERENCE].items():
        model = prints_of({path: text}) - given
        for student, own in prints.items() if model else ():
            if len(model & own) >= _MOSTLY * len(model):
                with_reference[student].append(Path(path).stem)
    return Comparison(list(current), pairs, with_reference, notices, current | others, functions)


def _current_work(course: Course, notices: list[str]) -> Iterator[tuple[str, Code]]:
    with course.gradebook() as gradebook:
        removed = removed_among(course, gradebook, course.students())
    for student in (student for student in course.students() if student not in removed):
        if (submission := course.submission(student)).problem:
            notices.append(f"Left out {student}: {submission.problem}")
        yield student, _python_files(submission.code)


def _python_files(code: Code) -> Code:
    return {path: content for path, content in code.items() if path.endswith(".py")}


def _earlier_work(
    place: Path, assignment: FullAssignment, notices: list[str]
) -> Iterator[tuple[str, Code]]:
    """From a course's folder, one student's, or whatever `course collect` takes."""
    if (place / "submitted").is_dir() or holds_code(place):
        for folder in sorted(place.glob("submitted/*/*/")) or [place]:
            name = folder.name if folder == place else f"{folder.parent.name}/{folder.name}"
            yield name, _python_files(Submission(folder, assignment).code)
        return
    with opened(place) as files:
        for student, upload in by_student(files, {}).uploads.items():
            try:
                work = locate_work(upload.files, assignment, upload.lms_order).work
                with refusing_damage("a file in it"):
                    yield student, _python_files(contents(work.code))
            except Refused as refusal:
                notices.append(f"Left out {student} in {place}: {refusal}.")
