"""One message for one fault. Other checks that it brings down are folded under it."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field

from scenelab.checking.roles import METHOD
from scenelab.checking.runner import Outcome


@dataclass
class Diagnosis:
    first: Outcome
    folded: list[Outcome] = field(default_factory=list)

    def explains(self, other: Outcome) -> bool:
        """A wrong method may fail any later check of its function, so their hints would mislead."""
        first = self.first
        if first.cause == other.cause:
            return True
        if first.role == METHOD and other.measures_accuracy and other.status == "failed":
            return True
        raised_elsewhere = bool(other.raised_at and first.raised_at)
        return first.role == METHOD and first.function == other.function and not raised_elsewhere

    def __str__(self) -> str:
        first, lines = self.first, [self.first.message]
        if first.defined_at and not first.raised_at:
            lines.append(f"See {first.function}, at {first.defined_at}.")
        titles = dict.fromkeys(other.title for other in self.folded if other.title != first.title)
        if titles:
            lines.append(f"Until that is mended, these fail too: {'; '.join(titles)}.")
        body = textwrap.indent("\n".join(lines), "  ")
        return f"x {first.title} [{first.role}]\n{body}"


def diagnoses(outcomes: Iterable[Outcome]) -> list[Diagnosis]:
    """Checks run from the most basic to the most particular, so the first to fail tells most."""
    failed = [outcome for outcome in outcomes if outcome.status != "passed"]
    found: list[Diagnosis] = []
    for outcome in sorted(failed, key=lambda outcome: outcome.status != "forbidden"):
        if known := next((d for d in found if d.explains(outcome)), None):
            known.folded.append(outcome)
        else:
            found.append(Diagnosis(outcome))
    return found
