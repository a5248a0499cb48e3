"""What goes wrong in a student's code, told in words that a student can act on."""

import builtins
import traceback
from pathlib import Path

MAX_TEXT = 600

_ADVICE = {
    "EOFError": "Nobody can answer input() while a check runs.",
    "MemoryError": "It asked for more memory than there is, or than grading allows.",
    "ModuleNotFoundError": "Use the assignment's libraries, and hand in your own helper modules.",
    "SystemExit": "Return your result; do not call exit().",
}


class CheckFailed(AssertionError):
    """The code ran, and its answer is wrong."""


class StudentFault(Exception):
    """The code gave no answer. `status` is "not_started", "error" or "timed_out"."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


class BadReturn(TypeError):
    """A function returned something that is not data."""


def describe(error: BaseException, folder: Path) -> dict[str, str]:
    """An exception as plain text fields, located at the student's last own line."""
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno))
    own = [
        (Path(file).relative_to(folder), line)
        for file, line in frames
        if Path(file).is_relative_to(folder)
    ]
    own = [(file, line) for file, line in own if file.parts[0] not in ("scenelab", ".venv")]
    known = (kind for kind in type(error).__mro__ if kind is BadReturn or _is_builtin(kind))
    return {
        "kind": next(known).__name__,
        "text": str(error.msg if isinstance(error, SyntaxError) else error)[:MAX_TEXT],
        "file": own[-1][0].as_posix() if own else "",
        "line": str(own[-1][1]) if own else "",
    }


def _is_builtin(kind: type) -> bool:
    return getattr(builtins, kind.__name__, None) is kind


def fault_from(kind: str, text: str, file: str, line: str) -> StudentFault:
    """The fault for the fields of `describe`."""
    if kind == "NotImplementedError":
        return StudentFault("not_started", f"Not written yet. {text}".strip())
    if kind == "BadReturn":
        return StudentFault("error", text or "Your function returned something that is not data.")
    place = f" at {file}, line {line}" if file else ""
    lines = [f"Your code raised {kind}{place}{': ' + text if text else '.'}", _ADVICE.get(kind, "")]
    return StudentFault("error", "\n".join(lines).strip())
