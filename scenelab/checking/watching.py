"""See which functions a student's code calls, under whatever name it calls them."""

import os
import sys
import sysconfig
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from sys import monitoring
from types import BuiltinFunctionType, CodeType, FrameType, MethodDescriptorType
from typing import Any

from scenelab.assignment import Task
from scenelab.checking.faults import ForbiddenCall

_TOOL_IDS = 3, 4, monitoring.PROFILER_ID  # the others are kept for debuggers and the like
_LIBRARIES = sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), Path(__file__).parents[1]
_LIBRARY_FILES = "<frozen ", *(f"{folder}{os.sep}" for folder in _LIBRARIES)


@contextmanager
def watching(names: Collection[str], seen: Callable[[str, FrameType], None]) -> Iterator[None]:
    """For each call of a function with one of these names, tell `seen` "library.Class.name".

    A function written in C is seen only where it is called from outside the libraries. So they run
    at full speed, once each place in them has answered DISABLE.
    """

    def on_start(code: CodeType, offset: int) -> Any:
        if code.co_name not in names:
            return monitoring.DISABLE
        frame = sys._getframe(1)
        library = frame.f_globals.get("__name__", "").partition(".")[0]
        return seen(f"{library}.{code.co_qualname}", frame)

    def on_call(caller: CodeType, offset: int, called: Any, first_argument: Any) -> Any:
        if caller.co_filename.startswith(_LIBRARY_FILES):
            return monitoring.DISABLE
        if type(called) is MethodDescriptorType and isinstance(first_argument, called.__objclass__):
            called = called.__get__(first_argument)
        if isinstance(called, BuiltinFunctionType) and called.__name__ in names:
            owner = called.__self__  # OpenCV's plain functions have neither a module nor this
            module = called.__module__ or ("cv2" if owner is None else type(owner).__module__)
            seen(f"{module.partition('.')[0]}.{called.__qualname__}", sys._getframe(1))
        return None

    tool = next(number for number in _TOOL_IDS if monitoring.get_tool(number) is None)
    monitoring.use_tool_id(tool, "scenelab")
    try:
        monitoring.register_callback(tool, monitoring.events.PY_START, on_start)
        monitoring.register_callback(tool, monitoring.events.CALL, on_call)
        monitoring.restart_events()  # what an earlier watch disabled
        monitoring.set_events(tool, monitoring.events.PY_START | monitoring.events.CALL)
        yield
    finally:
        monitoring.free_tool_id(tool)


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
