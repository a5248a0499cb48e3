"""Assertions whose failures teach."""

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from scenelab.checking import probes
from scenelab.checking.faults import CheckFailed
from scenelab.checking.student import Student

_MAX_MAGNITUDE = 1e15  # squares of larger values overflow float32


def fail(*lines: str) -> NoReturn:
    """Fail with the symptom, and then the likely cause."""
    raise CheckFailed("\n".join(line for line in lines if line))


def expect(condition: object, *lines: str) -> None:
    if not condition:
        fail(*lines)


def show(values: Any) -> str:
    """A small array on one line."""
    text = np.array2string(np.asarray(values), precision=3, suppress_small=True, threshold=24)
    return " ".join(text.split())[:300]


def _array(result: Any) -> np.ndarray:
    expect(result is not None, "Your function returned None.", "Is its `return` missing?")
    try:
        array = np.asarray(result)
    except ValueError, TypeError, OverflowError:
        fail("The parts of your result differ in length or kind, so they make no array.")
    expect(array.dtype != object, "You returned something other than an array or a plain list.")
    return array


def as_array(result: Any, shape: tuple[int, ...], given: str = "") -> np.ndarray:
    """The result as a finite float array of exactly this shape."""
    array = _array(result)
    expect(array.dtype.kind in "biuf", "You returned text where numbers are expected.")
    hint = ""
    if array.ndim == 2 and array.shape[::-1] == shape:
        hint = "That is the transpose: see what the docstring has in the rows."
    elif array.ndim > len(shape) and array.size == np.prod(shape):
        hint = "The number of values is right: flatten each item."
    elif array.ndim == len(shape) > 1 and array.shape[1:] == shape[1:]:
        hint = "Is a size hard-coded, or is an item skipped?"
        if array.size > np.prod(shape):
            hint = "Is a size hard-coded, or did broadcasting add an axis?"
    expect(
        array.shape == shape,
        f"{given + ', you' if given else 'You'} returned shape {array.shape}; expected {shape}.",
        hint,
    )
    expect(
        np.isfinite(array).all(),
        "Your result holds NaN or infinite values.",
        "That comes of dividing by zero, or of the root or logarithm of a negative number.",
    )
    array = array.astype(float)
    expect((abs(array) < _MAX_MAGNITUDE).all(), "Your result holds absurdly large values.")
    return array


def as_parts(result: Any, *shapes: tuple[int, ...]) -> list[np.ndarray]:
    """A result that is a tuple, as one array for each shape."""
    expect(
        isinstance(result, list | np.ndarray) and len(result) == len(shapes),
        f"Return {len(shapes)} things, in the order that the docstring lists them.",
    )
    return [as_array(part, shape) for part, shape in zip(result, shapes, strict=True)]


def likely_cause(actual: Any, suspects: Mapping[str, Any], tolerance: float = 1e-3) -> str:
    """The cause whose wrong answer `actual` is; nothing, unless exactly one fits."""
    causes = [
        c for c, wrong in suspects.items() if np.allclose(actual, wrong, tolerance, tolerance / 10)
    ]
    return causes[0] if len(causes) == 1 else ""


def as_labels(result: Any, count: int, train_labels: Sequence[str]) -> np.ndarray:
    """The result as `count` of the training labels."""
    array = _array(result)
    if array.shape != (count,):
        rows = len(train_labels)
        got = f"{len(array)} labels" if array.ndim == 1 else f"an array of shape {array.shape}"
        hint = "Return a flat list with exactly one label for each test row."
        if array.shape == (rows,):
            hint = (
                "That is one for each training row. Is a (train, test) matrix read the wrong way?"
            )
        elif array.ndim == 1 and len(array) > count:
            hint = "Do tied or positive scores add extra labels, or is a size hard-coded?"
        fail(f"Given {rows} training rows and {count} test rows, you returned {got}.", hint)
    expect(
        array.dtype.kind == "U",
        "You returned numbers, not labels.",
        "Use each index to look up the label itself.",
    )
    expect(
        set(array.tolist()) <= set(train_labels),
        "You returned a label that is not among the training labels.",
        "Are the classes hard-coded, or does a string array cut long names short?",
    )
    return array


def expect_close(actual: np.ndarray, expected: Any, *lines: str, tolerance: float = 1e-3) -> None:
    """Fail, showing both, unless the values agree. `lines` are the input, then the likely cause."""
    expected = np.asarray(expected, float)
    if not np.allclose(actual, expected, rtol=tolerance, atol=tolerance):
        fail(*lines[:1], f"Expected {show(expected)}", f"Yours    {show(actual)}", *lines[1:])


def expect_inputs_unchanged(student: Student, function: str, *args: Any, **kwargs: Any) -> None:
    changed = student.probe(probes.changed_arguments, function, *args, **kwargs)
    changed = as_array(changed, (len(args),))
    expect(
        not changed.any(),
        f"{function} changed its argument number {changed.argmax() + 1}, which the caller needs.",
        "In-place operations such as `x -= m`, `x /= s` and `x.sort()` do that; work on a copy.",
    )


def correlation(a: np.ndarray, b: np.ndarray) -> float:
    """From -1 to 1, and 0 where either is constant."""
    a, b = np.ravel(a - np.mean(a)), np.ravel(b - np.mean(b))
    return float(a @ b / max(float(np.linalg.norm(a) * np.linalg.norm(b)), 1e-30))


def relative_difference(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.linalg.norm(a - b) / max(np.linalg.norm(a), np.linalg.norm(b), 1e-30))
