"""Answer the grader's requests for one task."""

import os
import shutil
import traceback
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from scenelab.assignment import Task
from scenelab.checking.conditions import make_way, seed_everything
from scenelab.checking.faults import BadReturn, describe
from scenelab.checking.importing import PUBLIC_PACKAGE, importing_from
from scenelab.checking.probes import plain
from scenelab.checking.watching import refusing_forbidden_calls
from scenelab.workspace.folder import Workspace
from scenelab.workspace.loading import StudentCode

from . import wire

READY = "ready"
_MAX_TRACE = 6_000


def serve(
    requests: IO[bytes],
    replies: IO[bytes],
    release: Workspace,
    submission: Path,
    scratch: Path,
    preloaded: set[str],
) -> None:
    """Work on a private copy of the submission, until the grader sends None."""
    folder = scratch / "work"
    shutil.copytree(submission, folder)
    os.chdir(folder)
    make_way(folder, preloaded)
    code = StudentCode(folder, release.assignment, may_change=False)
    reply = wire.encode(READY)
    with importing_from(PUBLIC_PACKAGE, release.checks):  # which holds the assignment's probes
        while True:
            replies.write(reply)
            replies.flush()
            request = wire.receive(requests)
            if request is None:
                return
            task = release.assignment.declared_tasks[request.pop("task")]
            reply = _answer(code, task, **request)


def _answer(
    code: StudentCode, task: Task, module: str, probe: str, args: Any, kwargs: Any
) -> bytes:
    try:
        function = getattr(import_module(module), probe)
        seed_everything()
        with refusing_forbidden_calls(code, task):
            value = plain(function(code, *args, **kwargs))
        try:
            return wire.encode({"value": value})
        except wire.WireError as error:
            raise BadReturn(str(error)) from None
    except BaseException as error:
        trace = "".join(traceback.format_exception(error))[-_MAX_TRACE:]  # which only staff see
        return wire.encode({"error": describe(error, code.folder), "traceback": trace})
