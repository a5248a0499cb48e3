"""Run the public checks on packed code, in a fresh process and under the grader's conditions."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scenelab.assignment import Assignment, Task
from scenelab.checking import conditions
from scenelab.checking.meter import Meter, slowness
from scenelab.errors import ScenelabError
from scenelab.workspace.files import write_files
from scenelab.workspace.folder import RELEASED_CHECKS, Workspace
from scenelab.workspace.work import ASSIGNMENT_FILE, MB

STARTED, VERDICTS, PACKED = "started", "verdicts", "packed"  # in the rehearsal's folder
_POLL_SECONDS = 0.1


class Verdict(NamedTuple):
    passes: bool
    text: str  # the task's state, and then what is wrong


def rehearse(code: Mapping[str, bytes], workspace: Workspace) -> Iterator[Verdict]:
    """One verdict for each of the workspace's tasks."""
    waiting = list(workspace.assignment.tasks.values())
    while waiting:  # a task that ends its process costs only itself
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            stage = Path(name).resolve()
            write_files(stage, {f"{folder}/": b"" for folder in (PACKED, VERDICTS, "home")})
            write_files(stage / PACKED, code)
            shutil.copytree(workspace.checks, stage / RELEASED_CHECKS)
            (stage / ASSIGNMENT_FILE).write_text(workspace.assignment.to_json())
            fault = _run(stage, waiting, workspace.assignment)
            files = [stage / VERDICTS / task.id for task in waiting]
            verdicts = [Verdict(*json.loads(file.read_bytes())) for file in files if file.is_file()]
        if len(verdicts) < len(waiting):
            verdicts.append(Verdict(False, f"{waiting[len(verdicts)].id}: {fault}"))
        yield from verdicts
        waiting = waiting[len(verdicts) :]


def _run(stage: Path, tasks: Sequence[Task], assignment: Assignment) -> str:
    """Returns why the process ended, in case that was too early."""
    command = [sys.executable, "-BPs", "-m", "scenelab.hand_in.rehearsal_process", str(stage)]
    environment = conditions.environment(stage / "home")
    if "NUMBA_CACHE_DIR" in os.environ:
        environment["NUMBA_CACHE_DIR"] = os.environ["NUMBA_CACHE_DIR"]
    with (stage / "log").open("wb") as log:
        process = subprocess.Popen(
            [*command, *(task.id for task in tasks)],
            cwd=stage,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
        )
    meter = Meter(process.pid)
    try:
        fault = _watch(process, meter, stage, assignment)
    finally:
        meter.kill_all()
        process.wait()
    if not (stage / STARTED).exists():
        reason = (stage / "log").read_text(errors="replace")[-1000:]
        raise ScenelabError(f"The zip is written, but its checks could not start.\n{reason}")
    return fault


def _watch(
    process: subprocess.Popen[bytes], meter: Meter, stage: Path, assignment: Assignment
) -> str:
    limit, used, finished = slowness() * assignment.check_seconds, 0.0, 0
    while process.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        processes = meter.processes()
        used += meter.seconds_since_last_reading(processes)
        now_finished = len(list((stage / VERDICTS).iterdir()))
        if now_finished > finished or not (stage / STARTED).exists():
            used, finished = 0.0, now_finished
        if used > limit:
            return conditions.out_of_time(limit)
        if meter.uses_more_memory_than(assignment.memory_mb * MB, processes):
            return conditions.out_of_memory(assignment.memory_mb)
    return conditions.ended_early(process.returncode)
