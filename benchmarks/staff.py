"""Time marking in a browser, and `course similar`, on generated classes.

python -m benchmarks.staff [marking] [marking_large] [similar]
"""

import base64
import io
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from autograder.assignment.guides import model_answer
from autograder.authoring.catalogue import solution_files
from autograder.course.layout import Course
from benchmarks.copies import class_with_copies
from benchmarks.grading import CLASSIC, NOTEBOOKS, generated_course, record_without_grading
from benchmarks.measure import row, scenelab
from scenelab.workspace.answers import grade_id
from scenelab.workspace.files import write_files

# Resolves with the milliseconds from a key to the first frame after all that it began is done.
_TIMED_KEY = """(key) => new Promise((resolve) => {
    const start = performance.now(), status = document.getElementById("saving");
    new MutationObserver((_, observer) => {
        if (status.textContent !== "Saved") return;
        observer.disconnect();
        requestAnimationFrame(() => resolve(performance.now() - start));
    }).observe(status, { childList: true });
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
})"""


def _answer(model: str, rng: random.Random) -> str:
    """A fifth are the model answer with a word missing. The others are its words at random."""
    words = model.split()
    if rng.random() < 0.2:
        del words[rng.randrange(len(words))]
        return " ".join(words)
    return " ".join(rng.choices(words, k=60))


def _hand_in(course: Course, count: int, *, with_figures: bool) -> None:
    rng, code = random.Random(0), solution_files(course.assignment)
    noise = np.random.default_rng(0).integers(0, 255, (300, 300), np.uint8)
    Image.fromarray(noise).save(picture := io.BytesIO(), "PNG")
    figure = {"data": {"image/png": base64.b64encode(picture.getvalue()).decode()}}
    notebooks = {
        f.name: json.loads(f.read_bytes()) for f in course.folder("release").glob("*.ipynb")
    }
    cells = [cell for notebook in notebooks.values() for cell in notebook["cells"]]
    for cell in (cell for cell in cells if with_figures and cell["cell_type"] == "code"):
        cell["outputs"] = [figure] * "".join(cell["source"]).count("plots.")
    models = {name: model_answer(course.assignment, name) for name in course.assignment.questions}
    for number in range(count):
        for cell in cells:
            if model := models.get(str(grade_id(cell))):
                cell["source"] = _answer(model.answer, rng)
        files = {name: json.dumps(notebook).encode() for name, notebook in notebooks.items()}
        write_files(course.folder("submitted", f"student-{number}"), code | files)
    rows = (f"student-{number},Generated {number}\n" for number in range(count))
    course.own_path("roster.csv").write_text(f"id,name\n{''.join(rows)}")
    record_without_grading(course)


def _milliseconds(work: Callable[[], Any]) -> str:
    start = time.perf_counter()
    work()
    return f"{1000 * (time.perf_counter() - start):.0f} ms"


def _spread(times: list[float]) -> str:
    return f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"


def _in_browser(page: Page, course: Course, link: str, what: str) -> None:
    base = link.partition("?")[0]

    def open_question(name: str) -> None:
        page.goto(f"{base}question?item={name}")
        page.wait_for_selector("#items button")

    def timed(key: str) -> float:
        return float(page.evaluate(_TIMED_KEY, key))

    page.goto(link)
    page.keyboard.type("Benchmark\n")
    row(what, "the front page", _milliseconds(lambda: page.goto(base)))
    for name in list(course.assignment.questions)[:3]:
        row(what, f"opening {name}", _milliseconds(lambda: open_question(name)))  # noqa: B023
    timed("1")
    row(what, "showing a group", f"{timed('g'):.0f} ms")
    row(what, "marking it", f"{timed('m'):.0f} ms", page.inner_text("#notice"))
    times = [(timed("n"), timed("2")) for _ in range(100)]
    row(what, "the next answer", _spread([next_answer for next_answer, _ in times]))
    row(what, "saving a mark", _spread([saving for _, saving in times]))
    for path in ("student", "code", "feedback"):
        row(what, f"a {path} page", _milliseconds(lambda: page.goto(f"{base}{path}?id=student-7")))  # noqa: B023
    row(
        what,
        "the report",
        _milliseconds(lambda: page.goto(course.own_path("report.html").as_uri())),
    )


def time_marking(course: Course, what: str) -> None:
    row(what, "`course report`", scenelab("course", "report", cwd=course.root))
    command = [sys.executable, "-m", "scenelab", "course", "mark", "--no-browser"]
    start = time.perf_counter()
    with psutil.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline().split()[-1]
            row(what, "starting `course mark`", f"{time.perf_counter() - start:.1f} s")
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                _in_browser(browser.new_page(), course, link, what)
            row(what, "the server's memory", f"{server.memory_info().rss / 2**20:.0f} MB")
        finally:
            server.terminate()


def marking(folder: Path) -> None:
    course = generated_course(folder, "practice", NOTEBOOKS)
    _hand_in(course, 300, with_figures=True)
    time_marking(course, "300 students, all notebooks, with figures")


def marking_large(folder: Path) -> None:
    course = generated_course(folder, "practice", NOTEBOOKS)
    _hand_in(course, 3000, with_figures=False)
    time_marking(course, "3,000 students, all notebooks")


def similar(folder: Path) -> None:
    for number, (notebooks, count) in enumerate(
        [(CLASSIC, 300), (NOTEBOOKS, 300), (NOTEBOOKS, 3000)]
    ):
        course = generated_course(folder / str(number), "practice", notebooks)
        code, copies = class_with_copies(course.assignment, count, 10, seed=100 + number)
        for student, files in enumerate(code):
            write_files(course.folder("submitted", str(student)), files)
        cost = scenelab("course", "similar", "--json", cwd=course.root)
        scores: dict[bool, list[float]] = {True: [], False: []}
        for pair in json.loads(cost.output)["pairs"]:
            numbers = sorted(int(name) for name in pair["students"] if name.isdecimal())
            scores[tuple(numbers) in copies].append(pair["score"])
        found = f"{len(scores[True])} copies, from {min(scores[True]):.2f}"
        row(
            f"{count:,} students, {len(course.assignment.tasks)} tasks",
            cost,
            found,
            f"others up to {max(scores[False]):.2f}",
        )


if __name__ == "__main__":
    for section in (marking, marking_large, similar):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as name:
                section(Path(name))
