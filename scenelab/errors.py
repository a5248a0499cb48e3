"""Errors that are shown to users as a message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

from data_scripts.store import DataError

__all__ = ["DataError", "ScenelabError", "unknown_name"]


class ScenelabError(Exception):
    """Something the user can put right. The message names the cause and the fix."""

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows."""
        return [str(self)]


def unknown_name(kind: str, name: str, choices: Iterable[str]) -> str:
    """The message for a name that is not among `choices`."""
    choices = list(choices)
    close = get_close_matches(name.lower(), choices, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(choices)}."
    return f"There is no {kind} {name!r}. {advice}"
