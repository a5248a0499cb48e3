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
from functools import lru_cache
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from autograder.files import code_version, private_cache
from autograder.grader import Grader
from autograder.report import NOT_GRADED, Report, uniform_report
from autograder.settings import Settings
from scenelab.errors import ScenelabError
from scenelab.parallel import core_count
from scenelab.tasks import find_tasks
from scenelab.workspace.files import write_files

_ONE_AT_A_TIME = threading.Lock()  # pytest is not safe in threads


@dataclass(frozen=True)
class Job:
    """All that grading one submission takes, so that no folder need be shared."""

    files: dict[str, bytes]
    settings: Settings
    seed: str
    root: Path | None = None
    task_ids: tuple[str, ...] = ()  # none means all
    measuring: bool = False
    version: str = field(default_factory=code_version)


@lru_cache(maxsize=2)
def _grader(settings: str, seed: str, root: Path | None, measuring: bool, run: str) -> Grader:
    """One for each `run`, since data and caches may have changed since the last."""
    return Grader(Settings.model_validate_json(settings), seed, root, measuring=measuring)


def run_job(job: Job, run: str = "") -> Report:
    if job.version != code_version():
        raise ScenelabError("A worker has another version of scenelab than this machine.")
    with (
        _ONE_AT_A_TIME,
        threadpool_limits(1),
        tempfile.TemporaryDirectory(dir=private_cache()) as name,
    ):
        write_files(Path(name), job.files)
        grader = _grader(job.settings.model_dump_json(), job.seed, job.root, job.measuring, run)
        return grader.grade(Path(name), find_tasks(job.task_ids) or None)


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
        tasks = find_tasks(job.task_ids) or job.settings.tasks
        return uniform_report(job.settings, tasks, NOT_GRADED, str(error) or repr(error))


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
