"""Wrong and valid solutions, each a small change to the reference, and the grader's verdicts.

catalogue/{wrong,valid}/<task>.toml has one table an entry, with these keys:

    edits   [old, new] pairs of text, each `old` found once in the task's module or functions
    append  code added at the module's end, usually a new definition of a function
    says    for a wrong entry, words that its feedback must contain
    role    for a wrong entry, "edge" or "form" if that is all that it gets wrong
    needs   a library without which the entry is left out

trivial.toml has each task's functions with no method in them. They return four kinds of nothing.
baseline/<task>.toml, where there is one, has the methods that calibration sets `zero` by.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, TypeAdapter

from autograder.assignment.content import CATALOGUE
from autograder.assignment.full import FullAssignment
from autograder.assignment.settings import naming_mistakes_in
from autograder.grading.jobs import Job, run_jobs
from autograder.grading.report import Report
from autograder.release.stubs import package_file
from scenelab.assignment import Task
from scenelab.checking.roles import EDGE, FORM, METHOD
from scenelab.workspace.work import PACKAGE

KINDS = ("wrong", "trivial", "valid")
# The least and the most of its task's points that an entry may keep.
BANDS = {"trivial": (0, 0.05), METHOD: (0, 0.5), EDGE: (0.8, 0.99), FORM: (0.8, 0.99)}


@dataclass(frozen=True)
class Entry:
    __pydantic_config__ = ConfigDict(extra="forbid")

    kind: str  # one of KINDS
    task: Task
    name: str
    edits: Sequence[tuple[str, str]] = ()
    append: str = ""
    says: str = ""
    needs: str = "numpy"
    role: Literal["method", "edge", "form"] = "method"

    def apply(self, source: str) -> str:
        for old, new in self.edits:
            start, end = (0, len(source)) if source.count(old) < 2 else self._own_part(source, old)
            if (count := source.count(old, start, end)) != 1:
                raise ValueError(f"{self.name}: {old!r} occurs {count} times, not once.")
            source = source[:start] + source[start:].replace(old, new, 1)
        return f"{source}\n\n{self.append}"

    def _own_part(self, source: str, text: str) -> tuple[int, int]:
        """The one function of the task that holds the text, since other tasks may hold it too."""
        parts = [
            definition.span()
            for definition in re.finditer(r"^(?:def|class) (\w+).*?(?=^\w|\Z)", source, re.M | re.S)
            if definition[1] in self.task.functions and text in definition[0]
        ]
        return parts[0] if len(parts) == 1 else (0, len(source))

    def fault_in(self, report: Report) -> str:
        """How the grader misjudged this entry; empty if it did not."""
        least, most = BANDS.get(self.kind) or BANDS[self.role]
        for name, result in report.tasks.items():
            told = "\n".join(result.messages)
            if self.kind == "valid" or name != self.task.id or result.points is None:
                if not result.has_full_marks:
                    return f"{name} lost points: {told}"
            elif not least <= round(result.points / result.max_points, 3) <= most:
                kept = result.points / result.max_points
                why = told if kept < least else f"It passes: {'; '.join(result.passed_checks)}."
                return f"it keeps {kept:.0%}, and should keep {least:.0%} to {most:.0%}. {why}"
            elif self.says not in result.messages[0]:
                return f"its first message lacks {self.says!r}: {told}"
            elif self.kind == "wrong" and len(result.messages) > 1:
                return f"one fault got {len(result.messages)} messages: {told}"
        return ""


def catalogue_file(kind: str, task: Task) -> str:
    return f"{CATALOGUE}/{kind}.toml" if kind == "trivial" else f"{CATALOGUE}/{kind}/{task.id}.toml"


def entries(assignment: FullAssignment, tasks: Iterable[Task], *kinds: str) -> list[Entry]:
    """Those of these kinds, or of all."""
    tasks = list(tasks)
    return [
        entry
        for kind in kinds or KINDS
        for task in tasks
        for entry in _entries_of(assignment, kind, task)
        if find_spec(entry.needs)
    ]


def _entries_of(assignment: FullAssignment, kind: str, task: Task) -> list[Entry]:
    tables = assignment.table(path := catalogue_file(kind, task))
    if kind == "trivial":
        code = f"{tables.get('helpers', '')}\n{tables.get(task.id)}"
        return [
            Entry(kind, task, f"{nothing}_{task.id}", append=f"NOTHING = {nothing!r}\n{code}")
            for nothing in ("zero", "constant", "random", "echo")
            if task.id in tables
        ]
    with naming_mistakes_in(assignment.file(path)):
        tables = TypeAdapter(dict[str, dict]).validate_python(tables)
        known = {"kind": kind, "task": task}
        fields = {name: table | known | {"name": name} for name, table in tables.items()}
        return list(_ENTRIES.validate_python(fields).values())


_ENTRIES = TypeAdapter(dict[str, Entry])


def later_tasks(assignment: FullAssignment, task: Task) -> list[Task]:
    """Those that a fault in this one could reach: they build on it, and share its module."""
    tasks = assignment.tasks.values()
    return [later for later in tasks if task.id in later.builds_on and later.module == task.module]


def solution_files(assignment: FullAssignment, *changes: Entry) -> dict[str, bytes]:
    """The reference as a submission, with these changes."""
    sources = {name: module.text for name, module in assignment.reference.items()}
    for entry in changes:
        sources[entry.task.module] = entry.apply(sources[entry.task.module])
    functions = assignment.task_of_function.items()
    sources["__init__"] = package_file({name: task.module for name, task in functions})
    return {f"{PACKAGE}/{module}.py": text.encode() for module, text in sources.items()}


def judge(
    assignment: FullAssignment,
    chosen: Sequence[Entry],
    seeds: Sequence[str],
    root: Path | None = None,
) -> Iterator[tuple[Entry, Report]]:
    """Grade each entry on its own task. A faulty one is also graded on `later_tasks`."""
    trusting = assignment.with_settings(require_sandbox=False)

    def jobs() -> Iterator[tuple[Entry, Job]]:
        for seed in seeds:
            for entry in chosen:
                later = later_tasks(assignment, entry.task) if entry.kind == "wrong" else []
                tasks = tuple(task.id for task in (entry.task, *later))
                yield entry, Job(solution_files(assignment, entry), trusting, seed, root, tasks)

    return run_jobs(jobs(), len(chosen) * len(seeds))
