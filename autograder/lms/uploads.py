"""Sort the files of a Canvas or Moodle download, or of a folder of archives, by student."""

import math
import re
import statistics
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.submissions.archives import ANY_ARCHIVE
from scenelab.errors import ScenelabError
from scenelab.workspace.files import File
from scenelab.workspace.work import PACKAGE

ANONYMOUS = "canvas-anon-"

# Canvas writes NAME_[LATE_]USER_ATTACHMENT_FILE. A group's name keeps its underscores, and may
# end with a number, but has none between two underscores.
_CANVAS_REST = (
    r"_(?P<late>late_)?(?P<id>[1-9]\d{0,19})_"
    r"(?:(?P<order>[1-9]\d{0,19})_|(?=(text|link)\.html$))(?P<file>.+)"
)
_CANVAS = re.compile(r"(?P<name>(?:(?!_\d+_).)*?)" + _CANVAS_REST, re.IGNORECASE)
_CANVAS_NUMBERED = re.compile(r"(?P<name>(?:(?!_\d+_).)*_\d{1,3})" + _CANVAS_REST, re.IGNORECASE)
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{1,40})_(?:(?P<order>\d{1,20})_)?(?P<file>.+)"
)
_GROUP_WORD = re.compile(r"(^|_)(group|groupe|gruppe|grupo|team|pair|project)s?$", re.IGNORECASE)
# The number is a participant's or a group's. Moodle's default group has none.
_MOODLE = re.compile(r"(?P<name>.*?)(_(?P<id>\d{1,20}))?_assignsubmission_[a-z]+_?(?P<file>.*)")


@dataclass
class Upload:
    name: str
    late: bool | None = None  # None where the source does not tell
    files: list[File] = field(default_factory=list)
    lms_order: dict[str, int] = field(default_factory=dict)  # by path; higher is later
    notes: list[str] = field(default_factory=list)

    @property
    def order(self) -> int:
        return max(self.lms_order.values(), default=0)


class Download(NamedTuple):
    uploads: dict[str, Upload]  # by student id
    strays: list[str]  # the paths of the files that are nobody's


def by_student(files: list[File], known_names: Mapping[str, str]) -> Download:
    """`known_names` has, by student id, the name that each earlier upload came under."""
    files = _unwrapped(files)
    from_lms, others = _from_lms(files)
    by_name = _from_names(others, known_names)
    is_moodle = any(student.startswith("moodle") for student in from_lms)
    if is_moodle or len(from_lms) > len(by_name.uploads):
        for upload in by_name.uploads.values():
            upload.notes.append("This is not named as the LMS names files, so its name is its id.")
        return Download(from_lms | by_name.uploads, by_name.strays)
    return _from_names(files, known_names)


def _unwrapped(files: list[File]) -> list[File]:
    """Without the folders that are wrapped around the whole download."""
    while len(tops := {file.path.partition("/")[0] for file in files}) == 1:
        (top,) = tops
        inner = [f.at(f.path.removeprefix(f"{top}/")) for f in files if f.path != f"{top}/"]
        if not all(file.depth for file in files) or _MOODLE.fullmatch(top) or _holds_code(inner):
            break
        files = inner
    if _holds_code(files):
        raise ScenelabError("This is one submission. Name the folder or zip that holds them all.")
    return files


def _holds_code(files: list[File]) -> bool:
    return any(file.path.partition("/")[0] in (PACKAGE, f"{PACKAGE}.py") for file in files)


def _from_lms(files: list[File]) -> tuple[dict[str, Upload], list[File]]:
    """The uploads that an LMS named, and the other files."""
    uploads: dict[str, Upload] = {}
    others = []
    usual_order = _usual_attachment_number(files)
    for file in files:
        top, slash, below = file.path.partition("/")
        doubt = None
        if match := _MOODLE.fullmatch(top):
            student = f"moodle-{match['id'] or _slug(match['name'])}"
        elif not slash and (match := _CANVAS_ANONYMOUS.fullmatch(top)):
            student = ANONYMOUS + match["id"]
        elif not slash and (readings := _canvas_readings(top)):
            match, doubt = _likeliest(readings, usual_order)
            student = f"canvas-{match['id']}"
        else:
            others.append(file)
            continue
        facts = match.groupdict()
        upload = uploads.setdefault(student, Upload(facts["name"]))
        if upload.name != facts["name"]:
            return {}, files  # such as ann_12_1_hw.zip and bob_12_1_hw.zip: those are not LMS ids
        if "late" in facts:
            upload.late = bool(upload.late or facts["late"])
        if doubt:
            upload.notes.append(f"The name {top} could also mean user {doubt['id']}. Check that.")
        if path := "/".join(filter(None, [facts["file"], below])):
            upload.files.append(file.at(path))
            upload.lms_order[path] = max(
                int(facts.get("order") or 0), upload.lms_order.get(path, 0)
            )
    return {student: upload for student, upload in uploads.items() if upload.files}, others


def _canvas_readings(name: str) -> list[re.Match[str]]:
    def is_date(match: re.Match[str]) -> bool:
        return 1990 < int(match["id"]) < 2100 and 0 < int(match["order"] or 0) <= 31

    matches = (pattern.fullmatch(name[:300]) for pattern in (_CANVAS, _CANVAS_NUMBERED))
    return [match for match in matches if match and not is_date(match)]


def _usual_attachment_number(files: list[File]) -> int | None:
    readings = (_canvas_readings(file.path) for file in files if not file.depth)
    numbers = [int(only[0]["order"]) for only in readings if len(only) == 1 and only[0]["order"]]
    return statistics.median_low(numbers) if numbers else None


def _likeliest(
    readings: list[re.Match[str]], usual_order: int | None
) -> tuple[re.Match[str], re.Match[str] | None]:
    """group_1_13_502_a.zip is user 13's, and so is lee_13_502_1_a.zip. Also returns any doubt."""
    if len(readings) == 1:
        return readings[0], None
    plain, numbered = readings
    if _GROUP_WORD.search(plain["name"]) or not numbered["order"]:
        return numbered, None
    if usual_order:  # one download's attachments were uploaded within weeks of each other
        return min(readings, key=lambda m: abs(math.log(int(m["order"]) / usual_order))), None
    if int(numbered["order"]) < int(plain["order"]):
        return plain, None
    return (numbered, plain) if int(plain["id"]) < 10 else (plain, numbered)


def _from_names(files: list[File], known_names: Mapping[str, str]) -> Download:
    """Each archive or folder is one student's, and is named after them."""
    by_name: dict[str, Upload] = {}
    strays = []
    for file in files:
        top, slash, below = file.path.partition("/")
        name = top if slash else ANY_ARCHIVE.sub("", top)
        if not slash and name == top:
            strays.append(file.path)
        elif below or not slash:
            by_name.setdefault(name, Upload(name)).files.append(file.at(below or top))
    ids = {name: id_ for id_, name in known_names.items() if id_.partition("~")[0] == _slug(name)}
    taken = set(known_names)
    for name in sorted(by_name.keys() - ids.keys()):
        student, count = _slug(name), 1
        while student in taken:
            count += 1
            student = f"{_slug(name)}~{count}"
        if count > 1:
            by_name[name].notes.append(
                f"{name!r} is taken to be another student than {_slug(name)}."
            )
        ids[name] = student
        taken.add(student)
    return Download({ids[name]: by_name[name] for name in sorted(by_name)}, strays)


def _slug(name: str) -> str:
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "._" else "-" for c in name.lower())
    return re.sub("-+", "-", "".join(kept))[:50].strip("-.") or "student"
