"""What the class report finds: who needs attention, and which mistakes are common."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from autograder.course.scorecard import NOT_SUBMITTED, Scorecard
from autograder.grading.report import NOT_GRADED, Report

_TROUBLES = {
    "error": "The code crashed, or raised an error",
    "timed_out": "The code ran out of time",
    "forbidden": "The code uses a forbidden call",
}
_NOT_GRADED, _WAITING, _ZERO, _TROUBLE, _MISSING, _UNMARKED, _REMARK = range(7)  # gravest first
_RAISED = re.compile(r"Your code raised (\w+)")


class Concern(NamedTuple):
    title: str
    students: list[tuple[Scorecard, str]]  # each with what is particular to them


def concerns(scorecards: Iterable[Scorecard]) -> list[Concern]:
    """Each cause once, with everyone whom it concerns."""
    found: dict[tuple[int, str], list[tuple[Scorecard, str]]] = defaultdict(list)
    for card in scorecards:
        for rank, title, detail in _concerns_of(card) if not card.is_excused else ():
            found[rank, title].append((card, detail))
    order = sorted(found, key=lambda key: (key[0], -len(found[key])))
    return [Concern(title, found[rank, title]) for rank, title in order]


def _concerns_of(card: Scorecard) -> Iterator[tuple[int, str, str]]:
    if card.status == NOT_SUBMITTED:
        yield _MISSING, "Nothing was handed in", ""
        return
    for reason in card.reasons:
        yield _NOT_GRADED if card.status == NOT_GRADED else _WAITING, reason, ""
    tasks = card.report.tasks if card.report else {}
    if tasks and all(card.marks.get(name) == 0 for name in tasks):
        is_untouched = all(task.status == "not_started" for task in tasks.values())
        yield _ZERO, "No points for code", "no task was started" * is_untouched
    elif card.total == 0:
        yield _ZERO, "A total of zero", "after the late penalty" * bool(card.penalty)
    for status, title in _TROUBLES.items():
        if troubled := {name: task for name, task in tasks.items() if task.status == status}:
            kinds = (
                kind for t in troubled.values() for kind in _RAISED.findall(" ".join(t.messages))
            )
            yield _TROUBLE, title, ", ".join([*troubled, *dict.fromkeys(kinds)])
    if unmarked := [
        name for name, mark in card.marks.items() if mark is None and name not in tasks
    ]:
        yield _UNMARKED, "Answers are not marked yet", str(len(unmarked))
    for remark in card.remarks:
        yield _REMARK, remark, ""


class Mistake(NamedTuple):
    task: str
    title: str
    students: int
    example: str


def commonest_mistakes(reports: Sequence[Report], most: int) -> list[Mistake]:
    counts: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], str] = {}
    for mistakes in map(_mistakes_in, reports):
        counts.update(mistakes.keys())
        examples |= mistakes
    return [Mistake(*key, count, examples[key]) for key, count in counts.most_common(most)]


def _mistakes_in(report: Report) -> dict[tuple[str, str], str]:
    """By task and title. What follows from another failure, in any task, is left out."""
    mistakes, seen = {}, set()
    for name, result in report.tasks.items():
        failures = [text.splitlines() for text in result.messages if text.startswith("x ")]
        for place, (title, *lines) in enumerate(failures if result.status != "not_started" else ()):
            symptom = "".join(lines[:1]).strip()
            is_low_accuracy = symptom.startswith("You reach ")
            if not (symptom in seen or (place and is_low_accuracy)):
                raised = _RAISED.match(symptom)
                title = f"raises {raised[1]}" if raised else title.removeprefix("x ")
                own = (
                    line.strip()
                    for line in lines
                    if not line.strip().startswith(("See ", "Until "))
                )
                mistakes[name, title] = " ".join(own)
            if " at " in symptom and ", line " in symptom:  # one line of code, in several tasks
                seen.add(symptom)
    return mistakes
