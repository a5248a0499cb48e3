"""The assignment's functions, in one module a notebook. There is nothing to edit in this file.

A module is imported only when one of its functions is wanted, so that a mistake in one module
leaves the others working.
"""

from importlib import import_module
from typing import Any

from scenelab.tasks import TASK_OF_FUNCTION

__all__ = list(TASK_OF_FUNCTION)


def __getattr__(name: str) -> Any:
    if name not in TASK_OF_FUNCTION:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{TASK_OF_FUNCTION[name].module}", __name__), name)
