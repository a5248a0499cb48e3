"""Grade many submissions at once, on this machine's cores or on a Dask cluster."""

import multiprocessing
import os
import secrets
import signal
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from threadpoolctl import threadpool_limits

from autograder.assignment.full import FullAssignment
from autograder.files import engine_version, private_cache
from autograder.grading.grader import Grader, WhichChecks
from autograder.grading.report import NOT_GRADED, Report, uniform_report
from scenelab.assignment import Task
from scenelab.errors import ScenelabError
from scenelab.parallel import core_count
from scenelab.workspace.files import write_files

_ONE_AT_A_TIME = threading.Lock()  # pytest is not safe in threads
_graders: LRUCache[tuple[str, ...], Grader] = LRUCache(maxsize=2)


@dataclass(frozen=True)
class Job:
    """All that grading one submission takes, so that no folder need be shared."""

    files: dict[str, bytes]
    assignment: FullAssignment
    seed: str
    root: Path | None = None
    task_ids: tuple[str, ...] = ()  # none means all
    checks: WhichChecks = "all"
    version: str = field(default_factory=engine_version)

    @property
    def tasks(self) -> list[Task]:
        return self.assignment.find_tasks(self.task_ids or self.assignment.tasks)


def run_job(job: Job, run: str = "") -> Report:
    """Jobs of one `run` share an assignment, and so a grader with its data loaded."""
    if job.version != engine_version():
        raise ScenelabError("A worker has another version of scenelab than this machine.")
    with (
        _ONE_AT_A_TIME,
        threadpool_limits(1),
        tempfile.TemporaryDirectory(dir=private_cache()) as name,
    ):
        write_files(Path(name), job.files)
        grader = Grader(job.assignment, job.seed, job.root, job.checks)
        if run:
            grader = _graders.setdefault((run, job.seed, job.checks), grader)
        return grader.grade(Path(name), job.tasks)


def _start_process() -> None:
    def end_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides, and ends this process
    os.environ["OMP_NUM_THREADS"] = "1"
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _executor(scheduler: str | None, processes: int) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many jobs to keep in it."""
    if scheduler is None:
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_process)
        try:
            yield pool, 2 * processes
        except BaseException:
            pool.kill_workers()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=15)
    except (ImportError, OSError, ValueError) as error:
        raise ScenelabError(f"Cannot use the Dask scheduler at {scheduler}: {error}") from error
    with client:
        yield client.get_executor(pure=False), max(64, 2 * sum(client.nthreads().values()))


def _report(job: Job, result: Callable[[], Report]) -> Report:
    try:
        return result()
    except Exception as error:  # a lost process, say: the grader's fault, never the student's
        return uniform_report(job.assignment, job.tasks, NOT_GRADED, str(error) or repr(error))


def run_jobs[Key](
    jobs: Iterable[tuple[Key, Job]], count: int, scheduler: str | None = None
) -> Generator[tuple[Key, Report]]:
    """Yield each of `count` jobs' key and report as it finishes. Few are in memory at once."""
    processes, run = min(core_count(), count), secrets.token_hex()
    if count == 0 or (processes == 1 and scheduler is None):
        for key, job in jobs:
            yield key, _report(job, lambda: run_job(job, run))  # noqa: B023
        return
    running: dict[Future[Any], tuple[Key, Job]] = {}

    def finished() -> Iterator[tuple[Key, Report]]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            key, job = running.pop(future)
            yield key, _report(job, future.result)

    with _executor(scheduler, processes) as (executor, window):
        for key, job in jobs:
            try:
                future = executor.submit(run_job, job, run)
            except RuntimeError as broken:
                future = Future()
                future.set_exception(broken)
            running[future] = key, job
            if len(running) >= window:
                yield from finished()
        while running:
            yield from finished()
