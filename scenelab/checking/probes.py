"""Small experiments that run beside a student's code, and return only data.

Under grading a probe runs in the sandbox, so it observes and never judges.
"""

import copy
import inspect
import tracemalloc
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any
from unittest import mock

import numpy as np

from scenelab.checking.faults import BadReturn


def plain(value: Any) -> Any:
    """`value` as numbers, text, lists, dicts and arrays: all that may leave the sandbox."""
    if isinstance(value, np.ndarray | np.generic):
        array = np.asarray(value)
        if array.dtype.kind in "OT":
            return plain(array.tolist())
        if array.dtype.kind in "biufU":
            return array if array.ndim else array.astype(_WIDEST[array.dtype.kind]).item()
        raise BadReturn(f"You returned an array of {array.dtype}; return real numbers or text.")
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if hasattr(value, "detach"):
        return plain(value.detach().cpu().numpy())
    if hasattr(value, "__array__"):
        return plain(np.asarray(value))
    raise BadReturn(f"You returned a {type(value).__name__}; return a NumPy array or a list.")


_WIDEST: dict[str, Any] = {"b": bool, "i": np.int64, "u": np.uint64, "f": np.float64, "U": str}


def call(code: Any, name: str, *args: Any, **kwargs: Any) -> Any:
    """Call one of the student's functions."""
    return getattr(code, name)(*args, **kwargs)


def call_each(code: Any, name: str, varying: list[Any], *fixed: Any) -> list[Any]:
    """Call a function once for each list of leading arguments."""
    function = getattr(code, name)
    return [function(*leading, *copy.deepcopy(fixed)) for leading in varying]


def standing_in(
    function: Any, helpers: Mapping[str, Callable[..., Any]]
) -> AbstractContextManager[Any]:
    """For a while, `function` finds these in place of its module's own functions."""
    return mock.patch.dict(getattr(inspect.unwrap(function), "__globals__", {}), helpers)


def takes(code: Any, name: str, parameter: str) -> bool:
    return parameter in inspect.signature(getattr(code, name)).parameters


def peak_memory(code: Any, name: str, *args: Any) -> list[Any]:
    """A call's result, and the most bytes of arrays that it held at once."""
    function = getattr(code, name)
    function(*(a[:2] if isinstance(a, np.ndarray) else a for a in args))  # imports and compiles
    tracemalloc.start()
    try:
        return [function(*args), tracemalloc.get_traced_memory()[1]]
    finally:
        tracemalloc.stop()


def changed_arguments(code: Any, name: str, *args: Any, **kwargs: Any) -> list[bool]:
    """For each positional argument, whether the call changed it."""
    before = copy.deepcopy(args)
    call(code, name, *args, **kwargs)
    return [not _same(old, new) for old, new in zip(before, args, strict=True)]


def _same(old: Any, new: Any) -> bool:
    if isinstance(old, dict):
        return old.keys() == new.keys() and all(_same(old[key], new[key]) for key in old)
    if isinstance(old, list):
        return len(old) == len(new) and all(map(_same, old, new, strict=True))
    return bool(np.array_equal(old, new))
