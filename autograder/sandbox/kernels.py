"""Compile scenelab's Numba kernels once, for all workers."""

import os
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from autograder.cache import cached_folder
from autograder.files import STUDENT_SIDE, digest, private_cache
from scenelab.checking.conditions import processor_settings
from scenelab.errors import ScenelabError

# The imports leave bytecode, which uv does not make and a worker cannot write.
_WARM_UP = """
from scenelab.checking.conditions import prepare_process
from scenelab.warm_up import warm_up
prepare_process(["sklearn.svm", "scenelab.descriptors"])
warm_up()
"""


@cache
def compiled_kernels() -> Path:
    """A Numba cache folder, written by trusted code only."""
    # Numba trusts a cached kernel while its source file keeps its path, size and time.
    sources = sorted(STUDENT_SIDE[0].glob("kernels/*.py"))
    stamps = [(str(path), path.stat().st_mtime_ns, path.stat().st_size) for path in sources]
    name = digest(stamps, version("numba"), sys.version, processor_settings())
    return cached_folder(private_cache() / "kernels" / name, _compile_into)


def _compile_into(folder: Path) -> None:
    result = subprocess.run(
        [sys.executable, "-P", "-c", _WARM_UP],
        env={
            **os.environ,
            "NUMBA_CACHE_DIR": str(folder),
            "PYTHONPATH": str(STUDENT_SIDE[0].parent),
        },
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode:
        raise ScenelabError(f"scenelab's kernels did not compile:\n{result.stderr[-1000:]}")
