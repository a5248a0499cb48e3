"""The bubblewrap command line: what a worker can see."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from autograder.files import AUTOGRADER, PROJECT, private_cache
from data_scripts.store import data_folder
from scenelab.checking.conditions import library_folders, visible_paths

# Places inside the sandbox.
SCRATCH = Path("/scratch")
SHARED = Path("/grading")
WORKER_PACKAGE = "scenelab_worker"

_ADVICE = (
    "Grading other people's code needs Linux and bubblewrap 0.7 or newer "
    "(`conda install -c conda-forge bubblewrap`, or `apt install bubblewrap`). "
    "Ubuntu 24.04 also needs an AppArmor profile for it, and a container must allow namespaces; "
    "see docs/grading.md. For code that you trust, pass --no-sandbox, or set "
    "`require_sandbox = false` in a course's settings file."
)


def _program() -> str | None:
    beside_python = str(Path(sys.executable).parent)
    return shutil.which("bwrap", path=os.pathsep.join([beside_python, os.environ.get("PATH", "")]))


@cache
def sandbox_problem() -> str | None:
    """Why no sandbox can start here, and how to get one; None if one can."""
    if sys.platform != "linux" or _program() is None:
        return f"No sandbox: bubblewrap was not found. {_ADVICE}"
    trial = [*command({}, [], 2**20), sys.executable, "-S", "-c", ""]
    result = subprocess.run(trial, capture_output=True, text=True, check=False)
    return f"No sandbox: {result.stderr.strip()}. {_ADVICE}" if result.returncode else None


def command(shared: dict[str, Path], private: Iterable[Path], disk_bytes: int) -> list[str]:
    """The words to put before a program.

    It sees each folder of `shared` read-only under SHARED, and none of `private` wherever they are.
    """
    words = [str(_program()), "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    words += [f"--unshare-{space}" for space in ("net", "pid", "ipc", "uts", "cgroup-try")]
    if os.geteuid() == 0:  # the worker itself becomes an unprivileged user
        words += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    else:
        words += ["--unshare-user"]
    words += ["--proc", "/proc", "--dev", "/dev"]
    for writable in (SCRATCH, Path("/dev/shm"), Path("/tmp")):
        words += ["--perms", "1777", "--size", str(disk_bytes), "--tmpfs", str(writable)]
    words += _host_view(private)
    for name, folder in {WORKER_PACKAGE: AUTOGRADER / "worker", **shared}.items():
        words += ["--dir", str(SHARED), "--ro-bind", str(folder), str(SHARED / name)]
    return [*words, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", "--"]


def _host_view(private: Iterable[Path]) -> list[str]:
    """Mount the interpreter and libraries, then cover whatever secret lies inside them."""
    visible = visible_paths()
    secrets = [AUTOGRADER, PROJECT, PROJECT / ".git", PROJECT / "tests", PROJECT / "build"]
    secrets += [private_cache(), data_folder(), *private]
    secrets += [library / "autograder" for library in library_folders()]
    covered = {
        shown / secret.resolve().relative_to(shown.resolve())
        for secret in secrets
        for shown in visible
        if secret.is_dir() and shown.resolve() in secret.resolve().parents
    } - visible

    words = []
    for path in sorted(visible | covered, key=lambda path: (len(path.parts), path)):
        for parent in reversed(path.parents[:-1]):  # made by --dir, any user may enter them
            words += ["--dir", str(parent)]
        words += ["--ro-bind", str(path), str(path)] if path in visible else ["--tmpfs", str(path)]
    return words + [word for path in covered for word in ("--remount-ro", str(path))]
