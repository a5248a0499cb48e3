"""The name that a submission goes under on a leaderboard."""

import ast
from collections.abc import Mapping
from contextlib import suppress

from scenelab.assignment import Task
from scenelab.checking.runner import random_numbers
from scenelab.workspace.work import PACKAGE

CONSTANT, MAX_LENGTH = "NICKNAME", 24
_COLOURS = ("Amber", "Azure", "Coral", "Indigo", "Jade", "Ochre", "Silver", "Violet")
_PLACES = ("Canyon", "Coast", "Forest", "Glacier", "Harbour", "Meadow", "Summit", "Valley")


def nickname_in(sources: Mapping[str, bytes], task: Task, seed: str) -> str:
    """The student's choice, as one short line; or else a name that follows from their code.

    The code is read and not run, so what it learns of the hidden data cannot reach the name.
    """
    source = sources.get(f"{PACKAGE}.py") or sources.get(f"{PACKAGE}/{task.module}.py", b"")
    printable = "".join(c if c.isprintable() else " " for c in _stated_in(source))
    if name := " ".join(printable.split())[:MAX_LENGTH].strip():
        return name
    rng = random_numbers(seed, source)
    return f"{rng.choice(_COLOURS)} {rng.choice(_PLACES)} {rng.integers(100, 1000)}"


def _stated_in(source: bytes) -> str:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        for node in reversed(ast.parse(source).body):
            match node:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=str(text)))
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.Constant(value=str(text)))
                ) if name == CONSTANT:
                    return text
    return ""
