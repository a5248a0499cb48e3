"""What a check is for, which decides what failing it costs. Put one of these above a check.

A check that states no role is a method check.
"""

import functools
from collections.abc import Callable
from typing import Any

from scenelab.checking.faults import CheckFailed, StudentFault
from scenelab.checking.student import Student

FORM, METHOD, EDGE = "form", "method", "edge"


def form[Check: Callable[..., None]](check: Check) -> Check:
    """Shape, type, or inputs left unchanged. It earns nothing, and failing it costs little."""
    check.role = FORM  # type: ignore[attr-defined]
    return check


def method[Check: Callable[..., None]](check: Check) -> Check:
    """The idea that the task teaches. Code that does nothing must fail it."""
    check.role = METHOD  # type: ignore[attr-defined]
    return check


def edge[Check: Callable[..., None]](check: Check) -> Check:
    """A rare input or a side matter. Failing it costs little, so no method check may repeat it."""
    check.role = EDGE  # type: ignore[attr-defined]
    return check


def role_of(check: Callable[..., None]) -> str:
    return getattr(check, "role", METHOD)


def or_else_with(*concessions: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """If the check fails, run it again with one more of these in ``student.concessions``.

    A concession names a stand-in for another of the student's functions, whose faults must not
    count twice, or another kind of input that the docstring allows.
    """

    def decorate(check: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(check)
        def attempt_each(student: Student, **fixtures: Any) -> None:
            faults: list[Exception] = []
            for count in range(len(concessions) + 1):
                student.concessions = concessions[:count]
                try:
                    return check(student, **fixtures)
                except (CheckFailed, StudentFault) as fault:
                    faults.append(fault)
                finally:
                    student.concessions = ()
            # A stand-in lacks whatever the student added to their own version.
            telling = (f for f in reversed(faults) if getattr(f, "kind", "") != "AttributeError")
            raise next(telling, faults[0])

        return attempt_each

    return decorate
