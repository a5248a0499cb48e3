"""The model solutions, in one module a notebook. Each function can also be had from here."""

from importlib import import_module
from typing import Any

from scenelab.assignment import shipped_assignment

# While a course's own reference stands in for this one, the grader puts that assignment here.
assignment = shipped_assignment()
__all__ = list(assignment.task_of_function)


def __getattr__(name: str) -> Any:
    if not (task := assignment.task_of_function.get(name)):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{task.module}", __name__), name)
