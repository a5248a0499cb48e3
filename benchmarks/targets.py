"""Each speed target, as a ratio in one run: ``python -m benchmarks.targets [SECTION ...]``.

Every section runs twice: as the machine is, and held to AVX2 without bfloat16. The classic baseline
uses neither, so it runs once. `--as-is` leaves the second setting out.
It needs the scenes, ModelNet10, cyvlfeat and faiss-cpu.
"""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from unittest import mock

from autograder.assignment.full import load_assignment
from autograder.files import PROJECT
from benchmarks.grading import stock_classic
from benchmarks.measure import Cost, classic_baseline, python, row, scenelab

SETTINGS = {
    "As the machine is": {},
    "Held to AVX2": {
        "ONEDNN_MAX_CPU_ISA": "AVX2",
        "ATEN_CPU_CAPABILITY": "avx2",
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "",
        "OPENBLAS_CORETYPE": "Haswell",
        "FAISS_SIMD_LEVEL": "AVX2",
    },
}
_PIPELINES = {
    "bow-svm": "scenes",
    "pyramid": "scenes",
    "combined": "scenes",
    "fisher": "scenes-full",
    "multiview-bow": "modelnet10",
}
_EARLIER = "db79b90"  # `check` is to take half as long as at this commit
_PREPARE = """
import pathlib, sys
from autograder.assignment.full import load_assignment
from autograder.authoring.catalogue import solution_files
from scenelab.warm_up import warm_up
from scenelab.workspace.files import write_files

write_files(pathlib.Path(sys.argv[1]), solution_files(load_assignment()))
warm_up()
"""


@cache
def _baseline_seconds() -> float:
    cost = classic_baseline()
    row("The classic baseline", cost, f"{json.loads(cost.output)['accuracy']:.1%}")
    return cost.seconds


def pipelines(folder: Path) -> None:
    for name, data in _PIPELINES.items():
        baseline = _baseline_seconds()
        cost = scenelab("run", name, "--solution", "reference", "--data", data, "--json")
        ratios = f"{baseline / cost.seconds:.1f}x, or {cost.seconds / baseline:.2f} baselines"
        row(f"`{name}` on `{data}`", cost, ratios, f"{json.loads(cost.output)['accuracy']:.1%}")


def words(folder: Path) -> None:
    cost = python("-m", "benchmarks.speed", "words")
    print(cost.output, end="")
    row("All of those, with faiss", cost)


def checks(folder: Path) -> None:
    """Each task with the code of `_EARLIER`, and then with today's."""
    shutil.unpack_archive(_archive_of(_EARLIER, folder), earlier := folder / "earlier")
    compileall.compile_dir(earlier, quiet=2)
    homes = {earlier: folder / "then", PROJECT: folder / "now"}
    for project, home in homes.items():
        python("-c", _PREPARE, home, cwd=project)

    def check(task: str, project: Path) -> Cost:
        with mock.patch.dict(os.environ, PYTHONPATH=str(project)):
            return scenelab("check", task, cwd=homes[project])

    for task in load_assignment().tasks.values():
        if not task.needs_torch:
            then, now = check(task.id, earlier), check(task.id, PROJECT)
            share = f"{now.seconds / then.seconds:.2f} of {then.seconds:.1f} s"
            row(f"`scenelab check {task.id}`", now, share)


def _archive_of(commit: str, folder: Path) -> Path:
    file = folder / f"{commit}.tar"
    subprocess.run(["git", "archive", "--output", file, commit], cwd=PROJECT, check=True)
    return file


def notebooks(folder: Path) -> None:
    """Like `benchmarks.lessons`, which it calls, this records the notebooks' figures."""
    for name in load_assignment().notebooks[3:6]:
        baseline, cost = _baseline_seconds(), python("-m", "benchmarks.lessons", name)
        row(f"Notebook `{name}`", cost, f"{cost.seconds / baseline:.2f} baselines")


def grading(folder: Path) -> None:
    stock_classic(folder)


if __name__ == "__main__":
    chosen = set(sys.argv[1:]) - {"--as-is"}
    for section in (pipelines, words, checks, grading, notebooks):
        if chosen and section.__name__ not in chosen:
            continue
        for title, variables in list(SETTINGS.items())[: 1 if "--as-is" in sys.argv else None]:
            print(f"\n{title}", flush=True)
            with mock.patch.dict(os.environ, variables), tempfile.TemporaryDirectory() as name:
                python("-m", "scenelab.warm_up")
                section(Path(name))
