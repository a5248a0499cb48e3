"""Grade the shipped catalogues: ``python -m autograder.catalogue [TASK_OR_ENTRY ...]``."""

import random
import sys
from collections.abc import Sequence

import click

from autograder.assignment.full import load_assignment
from autograder.assignment.settings import Settings
from autograder.authoring.catalogue import KINDS, Entry, entries, judge


def sample_of(chosen: Sequence[Entry], share: float, seed: str) -> list[Entry]:
    places = random.Random(seed).sample(range(len(chosen)), round(share * len(chosen)))
    return [chosen[place] for place in sorted(places)]


@click.command(help="Grade the catalogues: all entries, or those of these kinds, tasks or names.")
@click.argument("names", nargs=-1)
@click.option("--data", default="practice", show_default=True)
@click.option("--share", default=1.0, help="Grade only a sample of this share.")
@click.option("--sample", default="", help="Any text, such as a commit's id, to pick the sample.")
@click.option("--seeds", default=1, help="Grade each entry under this many secret seeds.")
def main(names: tuple[str, ...], data: str, share: float, sample: str, seeds: int) -> None:
    assignment = load_assignment(Settings(data=data))
    chosen = [
        entry
        for entry in entries(assignment, assignment.tasks.values())
        if not names or {entry.kind, entry.task.id, entry.name} & set(names)
    ]
    chosen, misjudged = sample_of(chosen, share, sample), 0
    for entry, report in judge(assignment, chosen, [f"catalogue {i}" for i in range(seeds)]):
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
