"""Errors that are shown to users as a message, without a traceback."""

from data_scripts.store import DataError

__all__ = ["DataError", "ScenelabError"]


class ScenelabError(Exception):
    """Something the user can put right. The message names the cause and the fix."""

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows."""
        return [str(self)]
