"""Probes for a function that is put together from the student's other functions."""

import copy
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from scenelab.checking.expect import expect
from scenelab.checking.probes import standing_in
from scenelab.checking.student import Student

Calls = list[list[Any]]  # the arguments of each call


def with_canned_parts(
    code: Any, name: str, answers: Mapping[str, Sequence[Any]], *args: Any
) -> list[Any]:
    """A function's result and its calls, while the parts that it calls give these answers."""
    calls: dict[str, Calls] = {part: [] for part in answers}

    def canned(part: str) -> Callable[..., Any]:
        replies = cycle(answers[part])

        def answer(*given: Any, **named: Any) -> Any:
            calls[part].append(copy.deepcopy([*given, *named.values()]))
            return copy.deepcopy(next(replies))

        return answer

    function = getattr(code, name)
    with standing_in(function, {part: canned(part) for part in answers}):
        return [function(*args), calls]


def assembled(
    student: Student, name: str, answers: Mapping[str, Sequence[Any]], *args: Any
) -> tuple[Any, dict[str, Calls]]:
    """Try a function without the student's parts, whose own faults must not count twice."""
    seen = student.probe(with_canned_parts, name, answers, *args)
    expect(isinstance(seen, list) and len(seen) == 2, f"{name} could not be watched.")
    result, calls = seen
    for part in answers:
        expect(
            isinstance(calls, dict) and calls.get(part),
            f"The result of {name} is wrong, and it does not call {part}.",
        )
    return result, calls


def are_equal(given: Sequence[Any], *wanted: Any) -> bool:
    """Whether a call began with these arguments."""
    return len(given) >= len(wanted) and all(
        np.shape(one) == np.shape(other) and np.allclose(one, other)
        for one, other in zip(given, wanted, strict=False)
    )


def slopes_of_cubes(code: Any, name: str, x: np.ndarray, h: float) -> Any:
    """What the student's function measures for the sum of x ** 3, plus the product of x."""
    return getattr(code, name)(lambda at: float(np.sum(at**3) + np.prod(at)), x, h)


def x_after_measuring(code: Any, name: str, x: np.ndarray) -> np.ndarray:
    slopes_of_cubes(code, name, x, 0.5)
    return x
