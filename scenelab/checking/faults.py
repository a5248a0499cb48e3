"""What goes wrong in a student's code, told in words that a student can act on."""

import ast
import builtins
import re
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
    """The code gave no answer. `status` is "not_started", "error", "timed_out" or "forbidden"."""

    def __init__(self, status: str, message: str, kind: str = "", place: str = "") -> None:
        super().__init__(message)
        self.status, self.kind, self.place = status, kind, place  # of an exception, if it was one


class BadReturn(TypeError):
    """A function returned something that is not data."""


class ForbiddenCall(Exception):
    """The code had a library do what the task is to write. The text is that call's name."""


class LeftoverStub(Exception):
    """A function has been worked on, but still has the stub's `raise`."""


OWN_KINDS = {kind.__name__: kind for kind in (BadReturn, ForbiddenCall, LeftoverStub)}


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
    if (
        isinstance(error, NotImplementedError)
        and own
        and _is_worked_on(folder / own[-1][0], own[-1][1])
    ):
        error = LeftoverStub() if re.fullmatch(r"\w+: write \w+", str(error)) else error
    known = (kind for kind in type(error).__mro__ if _is_known(kind))
    return {
        "kind": next(known).__name__,
        "text": str(error.msg if isinstance(error, SyntaxError) else error)[:MAX_TEXT],
        "file": own[-1][0].as_posix() if own else "",
        "line": str(own[-1][1]) if own else "",
    }


def _is_known(kind: type) -> bool:
    return kind in OWN_KINDS.values() or getattr(builtins, kind.__name__, None) is kind


def _is_worked_on(file: Path, line: int | None) -> bool:
    """Whether the function that raises at this line holds more than its stub did."""
    try:
        nodes = ast.walk(ast.parse(file.read_bytes()))
    except OSError, SyntaxError, ValueError:
        return False
    bodies = (node.body for node in nodes if isinstance(node, ast.FunctionDef))
    body = next(
        (b for b in bodies if any(isinstance(s, ast.Raise) and s.lineno == line for s in b)), []
    )
    return any(map(does_work, body))


def does_work(statement: ast.stmt) -> bool:
    """Whether it is more than a docstring, an import, or what else any stub may hold."""
    return not re.match(r"""(raise|import|from) |['"]|super\(\)""", ast.unparse(statement))


def fault_from(kind: str, text: str, file: str, line: str) -> StudentFault:
    """The fault for the fields of `describe`."""
    place = f"{file}, line {line}" if file else ""
    at = f" at {place}" if place else ""
    if kind == "NotImplementedError":
        return StudentFault("not_started", f"Not written yet. {text}".strip(), kind, place)
    if kind == "ForbiddenCall":
        message = f"Your code calls {text}, which does what this task asks you to write yourself."
        return StudentFault("forbidden", f"{message}\nWith that call, the task earns no points.")
    if kind == "BadReturn":
        return StudentFault("error", text or "Your function returned something that is not data.")
    if kind == "LeftoverStub":
        message = f"The stub's `raise NotImplementedError` is still there{at}."
        return StudentFault("error", f"{message}\nDelete it, and return your result.", kind, place)
    lines = [f"Your code raised {kind}{at}{': ' + text if text else '.'}", _ADVICE.get(kind, "")]
    return StudentFault("error", "\n".join(lines).strip(), kind, place)
