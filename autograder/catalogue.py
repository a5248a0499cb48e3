"""Wrong and valid solutions, each a small change to the reference, and the grader's verdicts.

    python -m autograder.catalogue [TASK_OR_ENTRY ...] [--data NAME] [--share 0.5] [--seeds 20]

tests/catalogue/{wrong,valid}/<task>.toml has one table an entry, with these keys:

    edits   [old, new] pairs of text, each `old` found exactly once in the task's module
    append  code added at the module's end, usually a new definition of a function
    says    for a wrong entry, words that its feedback must contain
    needs   a library without which the entry is left out
"""

import random
import sys
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec

import click

from autograder.files import PROJECT, REFERENCE
from autograder.jobs import Job, run_jobs
from autograder.report import Report
from autograder.settings import Settings
from scenelab.tasks import TASKS, Task, tasks_in
from scenelab.workspace.work import PACKAGE

CATALOGUE = PROJECT / "tests" / "catalogue"


@dataclass(frozen=True)
class Entry:
    kind: str  # "wrong" or "valid"
    task: Task
    name: str
    edits: Sequence[Sequence[str]] = ()
    append: str = ""
    says: str = ""
    needs: str = "numpy"

    def apply(self, source: str) -> str:
        for old, new in self.edits:
            if source.count(old) != 1:
                raise ValueError(
                    f"{self.name}: {old!r} occurs {source.count(old)} times, not once."
                )
            source = source.replace(old, new)
        return f"{source}\n\n{self.append}"

    def fault_in(self, report: Report) -> str:
        """How the grader misjudged this entry; empty if it did not."""
        for name, result in report.tasks.items():
            told = "\n".join(result.messages)
            if self.kind == "valid" or name != self.task.id or result.points is None:
                if result.points != result.max_points:
                    return f"{name} lost points: {told}"
            elif result.points == result.max_points:
                return "not caught"
            elif self.says not in told:
                return f"the feedback lacks {self.says!r}: {told}"
        return ""


def entries(kind: str) -> list[Entry]:
    found = [
        Entry(kind, task, name, **fields)
        for task in TASKS.values()
        for name, fields in tomllib.loads(
            (CATALOGUE / kind / f"{task.id}.toml").read_text()
        ).items()
    ]
    return [entry for entry in found if find_spec(entry.needs)]


def solution_files(*changes: Entry) -> dict[str, bytes]:
    """The reference as a submission, with these changes."""
    sources = {file.stem: file.read_text(encoding="utf-8") for file in REFERENCE.glob("*.py")}
    for entry in changes:
        sources[entry.task.module] = entry.apply(sources[entry.task.module])
    return {f"{PACKAGE}/{module}.py": text.encode() for module, text in sources.items()}


def judge(
    chosen: Sequence[Entry], data: str, seeds: Sequence[str]
) -> Iterator[tuple[Entry, Report]]:
    """Grade each entry on every task of its module; no other task imports that module."""
    settings = Settings(data=data, require_sandbox=False)

    def jobs() -> Iterator[tuple[Entry, Job]]:
        for seed in seeds:
            for entry in chosen:
                tasks = tuple(task.id for task in tasks_in([entry.task.notebook]))
                yield entry, Job(solution_files(entry), settings, seed, task_ids=tasks)

    return run_jobs(jobs(), len(chosen) * len(seeds))


@click.command(help="Grade the catalogues: all entries, or those of these kinds, tasks or names.")
@click.argument("names", nargs=-1)
@click.option("--data", default="practice", show_default=True)
@click.option("--share", default=1.0, help="Grade only a seeded sample of this share.")
@click.option("--seeds", default=1, help="Grade each entry under this many secret seeds.")
def main(names: tuple[str, ...], data: str, share: float, seeds: int) -> None:
    chosen = [
        entry
        for entry in entries("wrong") + entries("valid")
        if not names or {entry.kind, entry.task.id, entry.name} & set(names)
    ]
    sample = sorted(random.Random(0).sample(range(len(chosen)), round(share * len(chosen))))
    chosen, misjudged = [chosen[i] for i in sample], 0
    for entry, report in judge(chosen, data, [f"catalogue {i}" for i in range(seeds)]):
        fault, result = entry.fault_in(report), report.tasks[entry.task.id]
        verdict = f"MISJUDGED: {fault}" if fault else "caught" if entry.says else "full marks"
        score = f"{result.points} / {result.max_points}"
        click.echo(f"{entry.kind:<6}{entry.task.id:<18}{entry.name:<42}{score:>11}  {verdict}")
        misjudged += bool(fault)
    wrong = sum(entry.kind == "wrong" for entry in chosen)
    click.echo(f"{wrong} wrong and {len(chosen) - wrong} valid on {data}: {misjudged} misjudged.")
    sys.exit(1 if misjudged or not chosen else 0)


if __name__ == "__main__":
    main()
