"""Grade every mutant of the reference: ``python -m autograder.mutants [TASK ...]``.

It uses every core. Verdicts are kept, so a run resumes, and repeats only what has changed.
A mutant that keeps full marks must have its reason in autograder/catalogue/harmless_mutants.toml.
"""

import faulthandler
import multiprocessing
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import click
import pytest

from autograder.assignment.content import CATALOGUE, CHECKS
from autograder.assignment.full import FullAssignment, load_assignment
from autograder.assignment.settings import Settings
from autograder.assignment.versions import checks_version
from autograder.authoring.catalogue import later_tasks, solution_files
from autograder.authoring.mutations import Mutant, mutants_of
from autograder.files import digest, engine_version, private_cache
from autograder.grading.jobs import Job, run_jobs
from scenelab.assignment import Task
from scenelab.checking.importing import PUBLIC_PACKAGE
from scenelab.checking.runner import Suite, run_checks
from scenelab.checking.student import LocalStudent
from scenelab.parallel import core_count, progress_bar
from scenelab.workspace.files import write_files
from scenelab.workspace.work import PACKAGE

HARMLESS = f"{CATALOGUE}/harmless_mutants.toml"
PUBLIC, HIDDEN, SURVIVES, SPREADS = "public", "hidden", "survives", "costs another task"
LEAST_CAUGHT, LEAST_PUBLIC = 0.98, 0.95

_SECONDS, _MEMORY = 45, 6 * 2**30
_PRELOADED = ["scenelab.descriptors", "scenelab.words", "sklearn.svm", "cv2", "torch._dynamo"]


@cache
def _shipped() -> FullAssignment:
    return load_assignment(Settings(data="practice", require_sandbox=False))


def _files(mutant: Mutant) -> dict[str, bytes]:
    return solution_files(_shipped()) | {
        f"{PACKAGE}/{mutant.task.module}.py": mutant.source.encode()
    }


def _verdict_file(mutant: Mutant) -> Path:
    return private_cache("mutants") / digest(mutant.source, _checks_version(mutant.task))


@cache
def _checks_version(task: Task) -> str:
    tasks = [task, *later_tasks(_shipped(), task)]
    return digest(engine_version(), *(checks_version(_shipped(), each) for each in tasks))


class _EndAtTheFirstFailure:
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> object:
        try:
            return (yield)
        except Exception:
            pytest.exit("One failure is enough.")


def _run_public_checks(folder: Path, task: Task) -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    faulthandler.dump_traceback_later(_SECONDS, exit=True)
    os.chdir(folder)
    suite = Suite(PUBLIC_PACKAGE, _shipped().file(CHECKS))
    student = LocalStudent(folder, _shipped())
    run_checks([suite], [task], student, plugins=[_EndAtTheFirstFailure()], scratch=folder)


def _fails_in_public(mutant: Mutant, task: Task) -> bool:
    """In a process of its own. The code is our own, so it needs no sandbox, which is slower."""
    with tempfile.TemporaryDirectory() as name:
        write_files(Path(name), _files(mutant))
        process = multiprocessing.get_context("forkserver").Process(
            target=_run_public_checks, args=(Path(name), task)
        )
        process.start()
        process.join()
        return bool(process.exitcode)


def _judge_in_public(mutant: Mutant) -> None:
    if any(_fails_in_public(mutant, task) for task in later_tasks(_shipped(), mutant.task)):
        _verdict_file(mutant).write_text(SPREADS)
    elif _fails_in_public(mutant, mutant.task):
        _verdict_file(mutant).write_text(PUBLIC)


def _judge_by_grading(mutants: Sequence[Mutant]) -> None:
    jobs = ((m, Job(_files(m), _shipped(), "mutants", task_ids=(m.task.id,))) for m in mutants)
    for mutant, report in progress_bar(
        run_jobs(jobs, len(mutants)), total=len(mutants), unit="mutant"
    ):
        if report.total is None:
            raise click.ClickException(f"{mutant.name}: {report.as_text()}")
        _verdict_file(mutant).write_text(SURVIVES if report.has_full_marks else HIDDEN)


def _unjudged(mutants: Iterable[Mutant]) -> list[Mutant]:
    files = ((mutant, _verdict_file(mutant)) for mutant in mutants)
    return [mutant for mutant, file in files if not (file.is_file() and file.stat().st_size)]


def judge(mutants: Sequence[Mutant], *, public_only: bool = False) -> dict[Mutant, str]:
    cores = core_count()
    os.environ.update({f"{name}_NUM_THREADS": "1" for name in ("OPENBLAS", "MKL", "NUMBA")})
    multiprocessing.set_forkserver_preload(
        ["autograder.grading.jobs", "autograder.authoring.catalogue", *_PRELOADED]
    )
    waiting = _unjudged(mutants)
    for task in {mutant.task for mutant in waiting}:
        unchanged = Mutant(
            task, "", solution_files(_shipped())[f"{PACKAGE}/{task.module}.py"].decode()
        )
        if _fails_in_public(unchanged, task):
            raise click.ClickException(f"The reference itself fails the checks of {task.id}.")
    with ThreadPoolExecutor(cores) as pool:
        list(progress_bar(pool.map(_judge_in_public, waiting), total=len(waiting), unit="mutant"))
    if not public_only:
        _judge_by_grading(_unjudged(mutants))
    unjudged = set(_unjudged(mutants))
    return {m: SURVIVES if m in unjudged else _verdict_file(m).read_text() for m in mutants}


def harmless(task: Task) -> dict[str, str]:
    """By a mutant's name, why it is still a correct solution."""
    groups = _shipped().table(HARMLESS).get(task.id, {})
    return {name: reason for reason, names in groups.items() for name in names}


@click.command(help="Grade the mutants of these TASKS, or of all.")
@click.argument("tasks", nargs=-1)
@click.option("--public-only", is_flag=True, help="Leave the hidden checks out, which is quicker.")
def main(tasks: tuple[str, ...], public_only: bool) -> None:
    chosen = _shipped().find_tasks(tasks or _shipped().tasks)
    mutants = [mutant for task in chosen for mutant in mutants_of(_shipped(), task)]
    counts: Counter[str] = Counter()
    for mutant, verdict in judge(mutants, public_only=public_only).items():
        is_harmless = mutant.name in harmless(mutant.task)
        if is_harmless and verdict != SURVIVES:
            verdict = "called harmless, but loses points"
        counts["harmless" if is_harmless and verdict == SURVIVES else verdict] += 1
        if verdict != PUBLIC and not (is_harmless and verdict == SURVIVES):
            click.echo(f"{mutant.task.id:<18}{verdict:<19} {mutant.name}")
    harmful = len(mutants) - counts["harmless"]
    caught, public = (counts[PUBLIC] + counts[HIDDEN]) / harmful, counts[PUBLIC] / harmful
    click.echo(
        f"{len(mutants)} mutants, {counts['harmless']} harmless. Of the other {harmful}, "
        f"{caught:.1%} lose points on their own task alone; the public checks catch {public:.1%}."
    )
    sys.exit(0 if caught >= LEAST_CAUGHT and public >= LEAST_PUBLIC else 1)


if __name__ == "__main__":
    main()
