"""A generated class of distinct, mixed submissions, as Canvas would deliver it."""

import csv
import io
import random
import zipfile
from pathlib import Path

from autograder.authoring.catalogue import entries, solution_files
from autograder.course.layout import Course
from autograder.release.stubs import stub_files
from scenelab.workspace.answers import PLACEHOLDER
from scenelab.workspace.work import PACKAGE

FIRST_ID = 5000


def _zip(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def write_class(course: Course, folder: Path, count: int) -> tuple[Path, Path]:
    """The download and the gradebook. The gradebook has one more student, who handed in nothing.

    Each module is the reference's (30%), valid (25%), wrong (35%) or untouched (10%).
    """
    rng, assignment = random.Random(0), course.assignment
    tasks = assignment.tasks.values()
    catalogues = {kind: entries(assignment, tasks, kind) for kind in ("valid", "wrong")}
    notebooks = {f.name: f.read_bytes() for f in course.folder("release").glob("*.ipynb")}
    download, gradebook = folder / "submissions.zip", folder / "gradebook.csv"
    with zipfile.ZipFile(download, "w") as archive:
        for number in range(count):
            changes, untouched = [], {}
            for module in dict.fromkeys(task.module for task in tasks):
                (kind,) = rng.choices(
                    ["reference", "valid", "wrong", "untouched"], [30, 25, 35, 10]
                )
                if kind in catalogues:
                    changes.append(
                        rng.choice([e for e in catalogues[kind] if e.task.module == module])
                    )
                elif kind == "untouched":
                    path = f"{PACKAGE}/{module}.py"
                    untouched[path] = stub_files(assignment)[path]
            files = solution_files(assignment, *changes) | untouched
            files[f"{PACKAGE}/notes.py"] = f"# generated submission {number}\n".encode()
            answer = f"Generated answer {number}.".encode()
            files |= {
                name: text.replace(PLACEHOLDER.encode(), answer) for name, text in notebooks.items()
            }
            wrapper, late = "homework/" * (number % 3 == 0), "LATE_" * (number % 10 == 9)
            name = f"generated{number}_{late}{FIRST_ID + number}_{90000 + number}_submission.zip"
            archive.writestr(name, _zip({wrapper + path: data for path, data in files.items()}))
    with gradebook.open("w", newline="") as file:
        rows = [[f"Generated, {n}", FIRST_ID + n, "A", ""] for n in range(count + 1)]
        header = [["Student", "ID", "Section", "scenelab (77)"], ["Points Possible", "", "", "100"]]
        csv.writer(file).writerows([*header, *rows])
    return download, gradebook
