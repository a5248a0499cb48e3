"""Rank the class on a task, under nicknames."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from autograder.course.scorecard import Scorecard
from scenelab.assignment import Task

WITHHELD = "(nickname withheld)"


class Place(NamedTuple):
    rank: int  # equal accuracies share one
    nickname: str
    accuracy: float
    seconds: float


def leaderboard(task: Task, scorecards: Sequence[Scorecard]) -> list[Place]:
    """A place for each submission: the most accurate first, and of equals the quickest."""
    ids = {card.id for card in scorecards}
    ids |= {id_ for card in scorecards for p in card.members for id_ in (p.id, p.login, p.email)}
    any_id = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, filter(None, ids)))})(?!\w)", re.I)
    rows = []
    for card in scorecards:
        result = card.report.tasks.get(task.id) if card.report else None
        if result and result.standing and result.accuracy is not None and not card.is_excused:
            name = result.standing.nickname
            shown = WITHHELD if any_id.search(name) else name
            rows.append((round(result.accuracy, 3), result.standing.seconds, shown))
    rows.sort(key=lambda row: (-row[0], *row[1:]))  # the order tells nothing of the ids either
    accuracies = [accuracy for accuracy, _, _ in rows]
    return [
        Place(accuracies.index(accuracy) + 1, name, accuracy, seconds)
        for accuracy, seconds, name in rows
    ]
