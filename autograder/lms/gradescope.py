"""Gradescope: build the autograder zip, and grade inside its container.

The container runs ``python -m autograder.lms.gradescope /autograder [prepare]`` as root.
"""

import json
import math
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from typing import Any

import tomlkit

from autograder.assignment.full import FullAssignment, load_assignment
from autograder.assignment.settings import read_settings
from autograder.authoring.catalogue import solution_files
from autograder.files import AUTOGRADER, PROJECT, STUDENT_SIDE, write_whole
from autograder.grading.grader import Grader
from autograder.grading.report import NOT_GRADED, Report, uniform_report
from autograder.submissions.archives import Refused, opened, refusing_damage
from autograder.submissions.locating import locate_work
from scenelab.datasets import SCENE_SETS
from scenelab.errors import ScenelabError
from scenelab.workspace.files import contents, write_files

_SCRIPTS = Path(__file__).parent / "templates"
_SETTINGS, _SEED, _CONTENT = "settings.toml", "secret_seed", "assignment"  # in source/course/
TIME_OUT_MINUTES = 40  # the most that Gradescope allows; it scores a longer run as zero
RUN_SECONDS = 60 * (TIME_OUT_MINUTES - 4)
_GRADER_MB = 2048  # beside what the worker may use


def container_advice(assignment: FullAssignment) -> str:
    gigabytes = math.ceil((assignment.memory_mb + _GRADER_MB) / 1024)
    return f"Give its container {gigabytes} GB of memory, and {TIME_OUT_MINUTES} minutes."


def build_zip(grader: Grader, target: Path) -> None:
    assignment, tasks = grader.assignment, grader.assignment.tasks.values()
    grader.require_data_and_marks(tasks)
    settings = assignment.settings.model_dump(exclude_none=True)
    files = {f"project/{name}": PROJECT / name for name in ("run.py", "environment.yml", "LICENSE")}
    files["project/pyproject.toml"] = PROJECT / "pyproject.toml"
    for package in (*STUDENT_SIDE, AUTOGRADER):
        found = (f for f in package.rglob("*") if f.is_file() and "__pycache__" not in f.parts)
        own = (
            f.relative_to(package) for f in found if f.relative_to(package).parts[0] != "project"
        )
        files |= {f"project/{package.name}/{name.as_posix()}": package / name for name in own}
    if settings["data"] != "practice" and any(task.uses_course_images for task in tasks):
        data = grader.exam.dataset
        if settings["data"] not in SCENE_SETS:
            settings["pass_marks"]["images"] = settings["pass_marks"].pop(settings["data"], {})
            settings["data"] = "images"
        folder = "course/images" if settings["data"] == "images" else "data/scenes"
        splits = (
            ("train", data.train_paths, data.train_labels),
            ("test", data.test_paths, data.test_labels),
        )
        for split, paths, labels in splits:
            for i, (path, label) in enumerate(zip(paths, labels, strict=True)):
                files[f"{folder}/{split}/{label}/{i:06d}{Path(path).suffix}"] = Path(path)
    target.touch(mode=0o600)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, file in files.items():
            archive.write(file, name)
        archive.writestr("project/README.md", "scenelab's autograder, packed for Gradescope.\n")
        archive.writestr(f"course/{_SETTINGS}", tomlkit.dumps(settings))
        archive.writestr(f"course/{_SEED}", grader.seed)
        for path, content in assignment.content.items():
            archive.writestr(f"course/{_CONTENT}/{path}", content)
        for name in ("setup.sh", "run_autograder"):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100755 << 16
            archive.writestr(entry, (_SCRIPTS / name).read_text())


def results(assignment: FullAssignment, report: Report) -> dict[str, Any]:
    """Gradescope's results.json. Students see only the public checks until grades are published."""
    tests: list[dict[str, Any]] = []
    for name, task in report.tasks.items():
        title = assignment.tasks[name].title + (" (bonus)" if task.bonus else "")
        tests.append(
            {
                "name": f"{title}: public checks",
                "output": "\n".join(task.public_messages),
                "status": "failed" if task.public_messages else "passed",
                "visibility": "visible",
            }
        )
        hidden: dict[str, Any] = {
            "name": title,
            "output": task.as_text(name),
            "visibility": "after_published",
        }
        hidden["status"] = "passed" if task.status == "passed" else "failed"
        if task.points is not None:
            hidden |= {"score": task.points, "max_score": 0 if task.bonus else task.max_points}
        tests.append(hidden)
    score = round(sum(task.points or 0 for task in report.tasks.values()), 2)
    whole = {"score": score, "tests": tests, "stdout_visibility": "hidden"}
    if columns := _leaderboard(assignment, report):
        whole["leaderboard"] = columns
    if waiting := [name for name, task in report.tasks.items() if task.points is None]:
        # Gradescope shows nothing without a score, so the message must say what it is worth.
        text = (
            f"{', '.join(waiting)}: {report.tasks[waiting[0]].messages[0]}\n"
            "The score leaves this out, so it is not your grade. Please tell your instructor."
        )
        tests.insert(
            0, {"name": "Not graded", "output": text, "status": "failed", "visibility": "visible"}
        )
        whole["output"] = text
    return whole


def _leaderboard(assignment: FullAssignment, report: Report) -> list[dict[str, Any]]:
    """The columns of this submission's row. Gradescope sorts from high to low by default."""
    columns: list[dict[str, Any]] = []
    has_several = sum(task.leaderboard for task in assignment.tasks.values()) > 1
    for name, task in report.tasks.items():
        if task.standing and task.accuracy is not None:
            of = f"{assignment.tasks[name].title}: " * has_several
            percent = round(100 * task.accuracy, 1)
            columns += [
                {"name": f"{of}{task.measure.capitalize()} (%)", "value": percent},
                {"name": f"{of}Time (s)", "value": task.standing.seconds, "order": "asc"},
                {"name": f"{of}Nickname", "value": task.standing.nickname},
            ]
    return columns


def main(home: Path, *, prepare: bool) -> None:
    course = home / "source" / "course"
    assignment = load_assignment(read_settings(course / _SETTINGS), course / _CONTENT)
    seed = (course / _SEED).read_text(encoding="utf-8")
    deadline = math.inf if prepare else time.monotonic() + RUN_SECONDS
    grader = Grader(assignment, seed, course, isolation="user", deadline=deadline)
    with tempfile.TemporaryDirectory() as name:
        if prepare:  # fills the caches and fetches the weights, while the image is being built
            write_files(Path(name), solution_files(assignment))
            report = grader.grade(Path(name))
            if not report.has_full_marks:
                raise ScenelabError(
                    f"The reference does not get full marks here.\n{report.as_text()}"
                )
            return
        try:
            with opened(home / "submission") as files, refusing_damage("a file in it"):
                write_files(Path(name), contents(locate_work(files, assignment).work.code))
            report = grader.grade(Path(name))
        except Refused as refusal:
            report = uniform_report(
                assignment,
                assignment.tasks.values(),
                NOT_GRADED,
                f"The upload was refused: {refusal}.",
            )
    write_whole(
        home / "results" / "results.json", json.dumps(results(assignment, report), indent=1)
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), prepare=sys.argv[2:] == ["prepare"])
