"""Answer the grader's requests for one task."""

import os
import random
import shutil
import sys
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import numpy as np

from scenelab.checks.faults import BadReturn, describe
from scenelab.checks.probes import plain
from scenelab.submission import StudentCode

from . import wire

READY = "ready"


def serve(requests: IO[bytes], replies: IO[bytes], submission: Path, scratch: Path) -> None:
    """Work on a private copy of the submission, until the grader sends None."""
    folder = scratch / "work"
    shutil.copytree(submission, folder)
    os.chdir(folder)
    code = StudentCode(folder)
    reply = wire.encode(READY)
    while True:
        replies.write(reply)
        replies.flush()
        request = wire.receive(requests)
        if request is None:
            return
        reply = _answer(code, **request)


def _answer(code: StudentCode, module: str, probe: str, args: Any, kwargs: Any) -> bytes:
    try:
        function = getattr(import_module(module), probe)
        _seed_everything()
        value = plain(function(code, *args, **kwargs))
        try:
            return wire.encode({"value": value})
        except wire.WireError as error:
            raise BadReturn(str(error)) from None
    except BaseException as error:
        return wire.encode({"error": describe(error, code.folder)})


def _seed_everything() -> None:
    """Give unseeded code the same numbers on every run, so that a regrade changes nothing."""
    random.seed(0)
    np.random.seed(0)
    # Where default_rng() gets its entropy.
    np.random.bit_generator.randbits = random.Random(0).getrandbits  # type: ignore[attr-defined]
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(0)
