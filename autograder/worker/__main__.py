"""Start the worker. In a sandbox it loads the libraries once, and forks afresh for each task."""

import json
import os
import shutil
import signal
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

_TASK_ENDED = 86
_PRELOADED = ("scenelab.images", "scenelab.sift", "scenelab.words", "sklearn.svm")


def _confine(memory: int, disk: int, user: int | None) -> None:
    import resource

    if user is not None:  # root is exempt from the limit on processes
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


def main(submission: str, scratch: str, kernels: str, sandbox: dict[str, Any] | None) -> None:
    # Keep the grader's pipes away from print() and input().
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sandbox is not None:
        if os.getppid() != 1:  # kill(-1) below must reach nothing outside
            sys.exit("The worker is not in a process namespace of its own.")
        _confine(**sandbox)
    from .serve import serve  # only now, since NumPy's libraries leave files owned by this user

    shutil.copytree(kernels, os.environ["NUMBA_CACHE_DIR"])  # Numba ignores a read-only cache
    if sandbox is None:
        return serve(requests, replies, Path(submission), Path(scratch))

    for module in _PRELOADED:
        import_module(module)
    import_module("scenelab.sift").dsift([[0] * 4] * 4, size=1)  # starts Numba
    while True:
        child = os.fork()
        if child == 0:
            serve(requests, replies, Path(submission), Path(scratch))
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
