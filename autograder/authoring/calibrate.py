"""Derive pass marks from the reference and the valid catalogue, over many seeds."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import tomlkit

from autograder.assignment.full import FullAssignment
from autograder.assignment.settings import BONUS_SPAN, PassMark
from autograder.authoring.catalogue import Entry, entries, solution_files
from autograder.grading.jobs import Job, run_jobs
from scenelab.assignment import DECLARATIONS, Task
from scenelab.datasets import first_of_each, load_dataset
from scenelab.errors import ScenelabError
from scenelab.parallel import progress_bar

MARGIN_DEVIATIONS, LEAST_MARGIN = 3, 0.03
BEYOND_ANY_DESIGN = 0.97  # where a task with extra points flags an accuracy


def pass_mark(runs: Sequence[Sequence[float]], classes: int, examples: int) -> PassMark:
    """The marks for a task, given each valid solution's accuracy under each seed."""
    lowest, highest = min(map(min, runs)), max(map(max, runs))
    margin = max(LEAST_MARGIN, MARGIN_DEVIATIONS * max(map(statistics.pstdev, runs)))
    full = math.floor(1000 * (lowest - margin)) / 1000
    chance = 1 / classes
    lucky = chance + 4 * math.sqrt(chance * (1 - chance) / examples)
    implausible = (
        1.0 if highest > 0.85 else round(min(1, max((1 + highest) / 2, highest + 3 * margin)), 3)
    )
    if full <= lucky + 0.002:  # this data cannot tell the method from guessing
        return PassMark(zero=0.0, full=0.001, implausible=implausible)
    return PassMark(zero=round(max(lucky, 0.6 * full), 3), full=full, implausible=implausible)


def above_baseline(mark: PassMark, baseline: float) -> PassMark:
    """With no points for the baseline's accuracy, unless this data cannot tell it from `full`."""
    if mark.zero < baseline <= mark.full - LEAST_MARGIN:
        return mark.model_copy(update={"zero": math.ceil(1000 * baseline) / 1000})
    return mark


def with_bonus(mark: PassMark, highest: float) -> PassMark:
    """For a task that invites beating the valid solutions, so that doing so is not flagged."""
    start = math.ceil(1000 * highest) / 1000
    end = start + BONUS_SPAN
    implausible = BEYOND_ANY_DESIGN if end + LEAST_MARGIN <= BEYOND_ANY_DESIGN else 1.0
    bonus_from = start if end <= 1 else None
    return mark.model_copy(update={"implausible": implausible, "bonus_from": bonus_from})


def _solutions(
    assignment: FullAssignment, tasks: Sequence[Task]
) -> Iterator[tuple[dict[str, bytes], dict[str, tuple[str, str]]]]:
    """Submissions, each with the kind and name of its solution of each task to measure."""
    yield solution_files(assignment), {task.id: ("valid", "the reference") for task in tasks}
    for entry in entries(assignment, tasks, "baseline"):  # alone, since it may use other modules
        yield solution_files(assignment, entry), {entry.task.id: (entry.kind, entry.name)}
    by_module: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries(assignment, tasks, "valid"):
        by_module[entry.task.module].append(entry)
    for row in zip_longest(*by_module.values()):  # modules are independent, so entries share a run
        changes = [entry for entry in row if entry]
        yield solution_files(assignment, *changes), {e.task.id: (e.kind, e.name) for e in changes}


def calibrate(
    assignment: FullAssignment, root: Path | None, tasks: Sequence[Task], seeds: Sequence[str]
) -> Iterator[tuple[Task, PassMark, str]]:
    """Each task's marks, with a line on what was measured."""
    tasks = [task for task in tasks if task.accuracy_share]
    solutions = list(_solutions(assignment, tasks)) if tasks else []
    own_code = assignment.with_settings(require_sandbox=False)
    jobs = (
        (names, Job(files, own_code, seed, root, tuple(names), checks="accuracy"))
        for seed in seeds
        for files, names in solutions
    )
    count = len(seeds) * len(solutions)
    runs: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    baselines: dict[str, list[float]] = defaultdict(list)
    for names, report in progress_bar(run_jobs(jobs, count), total=count, unit="run"):
        for task_id, result in report.tasks.items():
            kind, name = names[task_id]
            if result.accuracy is None:
                raise ScenelabError(f"{task_id} of {name}: {' '.join(result.messages)}")
            (runs[task_id][name] if kind == "valid" else baselines[task_id]).append(result.accuracy)
    for task in tasks:
        measured = list(runs[task.id].values())
        mark = pass_mark(measured, *_size_of_data(assignment, task, root))
        low, high = min(map(min, measured)), max(map(max, measured))
        note = f"{len(measured)} solutions, {len(seeds)} seeds: {low:.3f} to {high:.3f}"
        if baseline := baselines[task.id]:
            mark = above_baseline(mark, max(baseline))
            note += f"; baseline {min(baseline):.3f} to {max(baseline):.3f}"
            note += ", too near `full` to count" * (mark.zero < max(baseline))
        if task.extra_points:
            mark = with_bonus(mark, high)
        yield task, mark, note + ("; too near chance to count" if mark.zero == 0 else "")


def _size_of_data(assignment: FullAssignment, task: Task, root: Path | None) -> tuple[int, int]:
    """The number of classes, and of test examples."""
    if task.data is None:
        labels = load_dataset(assignment.settings.data, base=root).test_labels
        return len(set(labels)), len(first_of_each(labels, 40))
    if not (size := assignment.generated_data.get(task.data)):
        file = assignment.file(DECLARATIONS)
        raise ScenelabError(f"Give the size of {task.data} under [generated_data] in {file}.")
    return size.classes, size.test_examples


def with_marks(
    text: str, assignment: FullAssignment, marks: Sequence[tuple[Task, PassMark, str]]
) -> str:
    """A settings file with these marks in it, and its layout and comments kept."""
    document = tomlkit.parse(text)
    by_data = document.setdefault("pass_marks", tomlkit.table(is_super_table=True))
    for task, mark, note in marks:
        line = tomlkit.inline_table()
        line.update(mark.model_dump())
        table = by_data.setdefault(assignment.data_for(task), tomlkit.table())
        table[task.id] = line
        table[task.id].comment(note)
    return tomlkit.dumps(document)
