"""Start the worker. In a sandbox it loads the libraries once, and forks afresh for each task."""

import faulthandler
import json
import os
import shutil
import signal
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from scenelab.checking.conditions import prepare_process
from scenelab.workspace.folder import Workspace

_TASK_ENDED = 86


def _confine(scratch: str, memory: int, disk: int, user: int | None) -> None:
    import resource

    if user is not None:  # root is exempt from the limit on processes
        if os.getppid() != 1:  # outside bubblewrap, the scratch folder is still root's
            os.chown(scratch, user, user)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    # A backstop: the grader watches memory and processes, and says which limit was passed.
    for kind, limit in (
        (resource.RLIMIT_DATA, 2 * memory),
        (resource.RLIMIT_FSIZE, disk),
        (resource.RLIMIT_NPROC, 2048),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError):  # the system's own limit is lower already
            resource.setrlimit(kind, (limit, limit))


def _clear(folder: Path) -> None:
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def main(
    submission: str,
    release: str,
    scratch: str,
    kernels: str,
    limits: Any,
    libraries: list[str],
    is_sandboxed: bool,
) -> None:
    """Outside bubblewrap, a worker serves one task only."""
    # Keep the grader's pipes away from print() and input().
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable(c_stack=False)  # prints where a crash happened
    if is_sandboxed and os.getppid() != 1:  # kill(-1) below must reach nothing outside
        sys.exit("The worker is not in a process namespace of its own.")
    if limits is not None:
        _confine(scratch, **limits)
    from .serve import serve  # only now, since NumPy's libraries leave files owned by this user

    shutil.copytree(kernels, os.environ["NUMBA_CACHE_DIR"])  # Numba ignores a read-only cache
    preloaded = prepare_process(libraries)
    serve_task = partial(
        serve,
        requests,
        replies,
        Workspace.at(Path(release)),
        Path(submission),
        Path(scratch),
        preloaded,
    )
    if not is_sandboxed:
        return serve_task()

    while True:
        child = os.fork()
        if child == 0:
            serve_task()
            os._exit(_TASK_ENDED)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status != _TASK_ENDED:
            os._exit(128 - status if status < 0 else status)
        with suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)
        _clear(Path(scratch))
        _clear(Path("/dev/shm"))
        shutil.copytree(kernels, os.environ["NUMBA_CACHE_DIR"])


main(**json.loads(sys.argv[1]))
