"""Wrong and valid solutions, each a small change to the reference, and the grader's verdicts.

    python -m autograder.catalogue [TASK_OR_ENTRY ...] [--data NAME] [--share 0.5] [--seeds 20]

tests/catalogue/{wrong,valid}/<task>.toml has one table an entry, with these keys:

    edits   [old, new] pairs of text, each `old` found exactly once in the task's module
    append  code added at the module's end, usually a new definition of a function
    says    for a wrong entry, words that its feedback must contain
    role    for a wrong entry, "edge" or "form" if that is all that it gets wrong
    needs   a library without which the entry is left out

trivial.toml has each task's functions with no method in them. They return four kinds of nothing.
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
from scenelab.checks.roles import EDGE, FORM, METHOD
from scenelab.tasks import TASKS, Task
from scenelab.workspace.work import PACKAGE

CATALOGUE = PROJECT / "tests" / "catalogue"
KINDS = ("wrong", "trivial", "valid")
# The least and the most of its task's points that an entry may keep.
BANDS = {"trivial": (0, 0.05), METHOD: (0, 0.5), EDGE: (0.8, 0.99), FORM: (0.8, 0.99)}


@dataclass(frozen=True)
class Entry:
    kind: str  # one of KINDS
    task: Task
    name: str
    edits: Sequence[Sequence[str]] = ()
    append: str = ""
    says: str = ""
    needs: str = "numpy"
    role: str = METHOD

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
        least, most = BANDS.get(self.kind) or BANDS[self.role]
        for name, result in report.tasks.items():
            told = "\n".join(result.messages)
            if self.kind == "valid" or name != self.task.id or result.points is None:
                if result.points != result.max_points:
                    return f"{name} lost points: {told}"
            elif not least <= round(result.points / result.max_points, 3) <= most:
                return f"it should keep {least:.0%} to {most:.0%}: {told}"
            elif self.says not in result.messages[0]:
                return f"its first message lacks {self.says!r}: {told}"
            elif self.kind == "wrong" and len(result.messages) > 1:
                return f"one fault got {len(result.messages)} messages: {told}"
        return ""


def entries(kind: str) -> list[Entry]:
    if kind == "trivial":
        return _trivial_entries()
    found = [
        Entry(kind, task, name, **fields)
        for task in TASKS.values()
        for name, fields in tomllib.loads(
            (CATALOGUE / kind / f"{task.id}.toml").read_text()
        ).items()
    ]
    return [entry for entry in found if find_spec(entry.needs)]


def _trivial_entries() -> list[Entry]:
    code = tomllib.loads((CATALOGUE / "trivial.toml").read_text())
    return [
        Entry(
            "trivial",
            task,
            f"{nothing}_{task.id}",
            append=f"NOTHING = {nothing!r}\n{code['helpers']}\n{code[task.id]}",
        )
        for task in TASKS.values()
        for nothing in ("zero", "constant", "random", "echo")
    ]


def later_tasks(task: Task) -> list[Task]:
    """Those that a fault in this one could reach: they build on it, and share its module."""
    return [t for t in TASKS.values() if task.id in t.builds_on and t.module == task.module]


def solution_files(*changes: Entry) -> dict[str, bytes]:
    """The reference as a submission, with these changes."""
    sources = {file.stem: file.read_text(encoding="utf-8") for file in REFERENCE.glob("*.py")}
    for entry in changes:
        sources[entry.task.module] = entry.apply(sources[entry.task.module])
    return {f"{PACKAGE}/{module}.py": text.encode() for module, text in sources.items()}


def judge(
    chosen: Sequence[Entry], data: str, seeds: Sequence[str]
) -> Iterator[tuple[Entry, Report]]:
    """Grade each entry on its own task. A faulty one is also graded on `later_tasks`."""
    settings = Settings(data=data, require_sandbox=False)

    def jobs() -> Iterator[tuple[Entry, Job]]:
        for seed in seeds:
            for entry in chosen:
                later = later_tasks(entry.task) if entry.kind == "wrong" else []
                tasks = tuple(task.id for task in (entry.task, *later))
                yield entry, Job(solution_files(entry), settings, seed, task_ids=tasks)

    return run_jobs(jobs(), len(chosen) * len(seeds))


def sample_of(chosen: Sequence[Entry], share: float, seed: str) -> list[Entry]:
    places = random.Random(seed).sample(range(len(chosen)), round(share * len(chosen)))
    return [chosen[place] for place in sorted(places)]


@click.command(help="Grade the catalogues: all entries, or those of these kinds, tasks or names.")
@click.argument("names", nargs=-1)
@click.option("--data", default="practice", show_default=True)
@click.option("--share", default=1.0, help="Grade only a sample of this share.")
@click.option("--sample", default="", help="Any text, such as a commit's id, to draw the sample.")
@click.option("--seeds", default=1, help="Grade each entry under this many secret seeds.")
def main(names: tuple[str, ...], data: str, share: float, sample: str, seeds: int) -> None:
    chosen = [
        entry
        for kind in KINDS
        for entry in entries(kind)
        if not names or {entry.kind, entry.task.id, entry.name} & set(names)
    ]
    chosen, misjudged = sample_of(chosen, share, sample), 0
    for entry, report in judge(chosen, data, [f"catalogue {i}" for i in range(seeds)]):
        fault, result = entry.fault_in(report), report.tasks[entry.task.id]
        verdict = f"MISJUDGED: {fault}" if fault else "as it should"
        score = f"{result.points} / {result.max_points}"
        click.echo(f"{entry.kind:<8}{entry.task.id:<18}{entry.name:<42}{score:>11}  {verdict}")
        misjudged += bool(fault)
    counts = ", ".join(f"{sum(entry.kind == kind for entry in chosen)} {kind}" for kind in KINDS)
    click.echo(f"{counts} on {data}: {misjudged} misjudged.")
    sys.exit(1 if misjudged or not chosen else 0)


if __name__ == "__main__":
    main()
