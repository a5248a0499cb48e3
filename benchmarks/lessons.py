"""Run the notebooks with the reference, at full size, and record the figures that they promise.

    python -m benchmarks.lessons [NOTEBOOK ...] [--keep FOLDER]

A text cell that says "18% to 24%" makes a promise. The next code cell prints one figure such as
"21.3%" for each promise, in the same order. tests/test_notebooks.py holds the recorded figures
to the promises, and asks for a new record when a notebook's code or its solutions change.
"""

import base64
import json
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import nbformat
from nbclient import NotebookClient

from autograder.assignment.full import load_assignment
from autograder.authoring.catalogue import solution_files
from autograder.files import PROJECT, digest
from scenelab.workspace.files import write_files

RECORDS = PROJECT / "tests" / "fixtures" / "lesson_figures"
_RANGE, _FIGURE = re.compile(r"(\d+)% to (\d+)%"), re.compile(r"(\d+\.\d)%")


def read_notebook(name: str) -> Any:
    return nbformat.read(PROJECT / "notebooks" / f"{name}.ipynb", 4)


def execute(name: str, folder: Path) -> Any:
    notebook = read_notebook(name)
    return NotebookClient(
        notebook, timeout=3600, resources={"metadata": {"path": folder}}
    ).execute()


def promises(notebook: Any) -> Iterator[tuple[list[tuple[int, int]], Any]]:
    """Each code cell that the text above it makes promises about, after their ranges."""
    ranges: list[tuple[int, int]] = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            ranges += [(int(low), int(high)) for low, high in _RANGE.findall(cell.source)]
        elif ranges:
            yield ranges, cell
            ranges = []


def promised_figures(executed: Any) -> list[list[float]]:
    printed = (
        "".join(out.get("text", "") for out in cell.outputs) for _, cell in promises(executed)
    )
    return [[float(figure) for figure in _FIGURE.findall(text)] for text in printed]


def code_version(name: str) -> str:
    """Changes with the notebook's code, and with the solutions of its tasks."""
    assignment = load_assignment()
    tasks = [task for task in assignment.tasks.values() if task.notebook == name]
    code = [cell.source for cell in read_notebook(name).cells if cell.cell_type == "code"]
    return digest(code, sorted({assignment.solution_of(task).text for task in tasks}))


def _keep(name: str, executed: Any, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(executed, folder / f"{name}.ipynb")
    outputs = [out.get("data", {}) for cell in executed.cells for out in cell.get("outputs", [])]
    for number, png in enumerate(data["image/png"] for data in outputs if "image/png" in data):
        (folder / f"{name}_{number:02}.png").write_bytes(base64.b64decode(png))


@click.command()
@click.argument("names", metavar="[NOTEBOOK ...]", nargs=-1)
@click.option("--keep", type=Path, help="Save the notebooks and their pictures in this folder.")
def main(names: tuple[str, ...], keep: Path | None) -> None:
    assignment = load_assignment()
    for name in names or assignment.notebooks:
        version = code_version(name)
        with tempfile.TemporaryDirectory() as folder:
            write_files(Path(folder), solution_files(assignment))
            shutil.copy(PROJECT / "notebooks" / f"{name}.ipynb", folder)
            start = time.perf_counter()
            executed = execute(name, Path(folder))
            seconds = time.perf_counter() - start
        record = {"code": version, "figures": promised_figures(executed)}
        write_files(RECORDS, {f"{name}.json": f"{json.dumps(record)}\n".encode()})
        click.echo(f"{name}: {seconds:.0f} s")
        for (ranges, _), figures in zip(promises(executed), record["figures"], strict=True):
            click.echo(f"  promised {ranges}, measured {figures}")
        if keep:
            _keep(name, executed, keep)


if __name__ == "__main__":
    main()
