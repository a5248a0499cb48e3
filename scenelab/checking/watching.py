"""See which functions a student's code calls, under whatever name it calls them."""

import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

from scenelab.assignment import Task
from scenelab.checking.faults import ForbiddenCall


@contextmanager
def watching(names: Collection[str], seen: Callable[[str, FrameType], None]) -> Iterator[None]:
    """For each call of a function with one of these names, tell `seen` "library.Class.name"."""
    previous = sys.getprofile(), threading.getprofile()

    def watch(frame: FrameType, event: Any, called: Any) -> None:
        if event == "call" and frame.f_code.co_name in names:
            library = frame.f_globals.get("__name__", "").partition(".")[0]
            seen(f"{library}.{frame.f_code.co_qualname}", frame)
        elif event == "c_call" and called.__name__ in names:
            owner = called.__self__  # OpenCV's plain functions have neither a module nor this
            module = called.__module__ or ("cv2" if owner is None else type(owner).__module__)
            seen(f"{module.partition('.')[0]}.{called.__qualname__}", frame)
        if callable(previous[0]):
            previous[0](frame, event, called)

    threading.setprofile_all_threads(watch)
    try:
        yield
    finally:
        threading.setprofile_all_threads(previous[1])
        sys.setprofile(previous[0])


@contextmanager
def refusing_forbidden_calls(code: Any, task: Task | None) -> Iterator[None]:
    """Raise `ForbiddenCall` at the end, where the student's code cannot catch it."""
    if not (task and task.forbidden):
        yield
        return
    for function in task.functions:  # what runs at import belongs to no one task
        with suppress(Exception):
            getattr(code, function)
    calls: set[str] = set()
    try:
        with watching(
            {name.rpartition(".")[2] for name in task.forbidden}, lambda name, _: calls.add(name)
        ):
            yield
    finally:
        if used := [name for name in task.forbidden if name in calls]:
            raise ForbiddenCall(used[0])
