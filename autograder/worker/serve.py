"""Answer the grader's requests for one task."""

import os
import shutil
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from scenelab.checking.conditions import make_way, seed_everything
from scenelab.checks.faults import BadReturn, describe
from scenelab.checks.probes import plain
from scenelab.checks.watching import refusing_forbidden_calls
from scenelab.workspace.loading import StudentCode

from . import wire

READY = "ready"


def serve(
    requests: IO[bytes], replies: IO[bytes], submission: Path, scratch: Path, preloaded: set[str]
) -> None:
    """Work on a private copy of the submission, until the grader sends None."""
    folder = scratch / "work"
    shutil.copytree(submission, folder)
    os.chdir(folder)
    make_way(folder, preloaded)
    code = StudentCode(folder, may_change=False)
    reply = wire.encode(READY)
    while True:
        replies.write(reply)
        replies.flush()
        request = wire.receive(requests)
        if request is None:
            return
        reply = _answer(code, **request)


def _answer(code: StudentCode, task: str, module: str, probe: str, args: Any, kwargs: Any) -> bytes:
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
        return wire.encode({"error": describe(error, code.folder)})
