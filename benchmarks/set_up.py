"""From an empty home to the first open notebook: ``python -m benchmarks.set_up [COMMIT ...]``.

Each commit is set up by its own run.py, with conda and without. Disk is all that is left behind,
caches included. Downloads take as long as this machine's network makes them.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

from autograder.files import PROJECT
from benchmarks.measure import row

_PASSED_ON = "PIP_", "SSL_", "REQUESTS_", "CURL_", "HTTP", "NO_PROXY"


def _is_served(port: int) -> bool:
    try:
        with urlopen(f"http://127.0.0.1:{port}/api/contents/notebooks/00_start.ipynb?token=t"):
            return True
    except OSError:
        return False


def first_notebook(commit: str, home: Path, *, with_conda: bool) -> str:
    clone, programs = home / "clone", home / "bin"
    clone.mkdir()
    programs.mkdir()
    files = subprocess.check_output(["git", "archive", commit], cwd=PROJECT)
    subprocess.run(["tar", "-x"], input=files, cwd=clone, check=True)
    if with_conda:
        (programs / "micromamba").symlink_to(shutil.which("micromamba") or "")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    env = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
    env |= {"HOME": str(home), "MAMBA_ROOT_PREFIX": str(home / "mamba")}
    env["PATH"] = f"{programs}:{os.defpath}"
    options = "--no-browser", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=t"
    python = os.environ.get("PYTHON", sys.executable)  # one outside any environment is truer
    start = time.perf_counter()
    with subprocess.Popen(
        [python, "run.py", "lab", *options], cwd=clone, env=env, stderr=subprocess.DEVNULL
    ) as lab:
        while lab.poll() is None and not _is_served(port):
            time.sleep(0.2)
        seconds, has_failed = time.perf_counter() - start, lab.poll() is not None
        lab.send_signal(signal.SIGTERM)
    megabytes = int(subprocess.check_output(["du", "-sm", home]).split()[0])
    return "failed" if has_failed else f"{seconds:.0f} s, {megabytes:,} MB"


if __name__ == "__main__":
    for commit in sys.argv[1:] or ["HEAD"]:
        for with_conda in (True, False):
            with tempfile.TemporaryDirectory() as name:
                cost = first_notebook(commit, Path(name), with_conda=with_conda)
            row(commit, "with conda" if with_conda else "without", cost)
