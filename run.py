#!/usr/bin/env python3
"""Set up scenelab on first use, then run it.

python3 run.py lab      open the first notebook
python3 run.py demo     grade a small generated class (not in a student release)
python3 run.py test     run the project's tests (not in a student release)
python3 run.py WORDS    the same as `scenelab WORDS`; try `check`, or `--help`
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
IS_RELEASE = not (ROOT / "autograder").is_dir()
RECIPE = b"".join((ROOT / name).read_bytes() for name in ("environment.yml", "pyproject.toml"))
# `nbgrader submit` copies a release's whole folder, so its environment lives elsewhere. All the
# releases that one scenelab made have the same recipe, and share it.
SHARED = Path.home() / ".scenelab" / hashlib.sha256(RECIPE).hexdigest()[:12]
ENV = SHARED if IS_RELEASE else ROOT / ".venv"
STAMP = ENV / "scenelab-ready"  # written last: without it, an install was interrupted
LOG = ENV.with_name(ENV.name + ".log")
PROGRAM_FOLDERS = [ENV, ENV / "Scripts", ENV / "Library/bin"] if os.name == "nt" else [ENV / "bin"]


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def python() -> str:
    return shutil.which("python", path=os.pathsep.join(map(str, PROGRAM_FOLDERS))) or "python"


def activated() -> dict[str, str]:
    path = os.pathsep.join([*map(str, PROGRAM_FOLDERS), os.environ.get("PATH", "")])
    return {**os.environ, "PATH": path, "PYTHONNOUSERSITE": "1"}


def succeeds(*command: str, **variables: str) -> bool:
    """Run one install step, with its output in the log."""
    with LOG.open("a") as log:
        env = {**activated(), **variables}
        return subprocess.call(command, cwd=ROOT, env=env, stdout=log, stderr=log) == 0


def require(*command: str) -> None:
    if not succeeds(*command):
        say("\n".join(LOG.read_text(errors="replace").splitlines()[-15:]))
        sys.exit(f"Set-up failed; the whole log is {LOG}. Run the same command to try again.")


def python_version() -> str:
    """The newest for which every library has a build."""
    return re.findall(r"python=([\d.]+)", (ROOT / "environment.yml").read_text())[0]


def install_scenelab(extras: str) -> None:
    """A clone is installed in place. A release is copied, so that its folder may move."""
    pip = [python(), "-m", "pip", "install"]
    if not IS_RELEASE:
        require(*pip, "--editable", f".{extras}")
        return
    with tempfile.TemporaryDirectory() as folder:  # pip leaves files where it builds
        shutil.copy(ROOT / "pyproject.toml", folder)
        for package in ("scenelab", "data_scripts"):
            shutil.copytree(ROOT / package, Path(folder, package))
        require(*pip, folder + extras)


def install_with_conda(conda: str) -> None:
    options = ["--yes", "--prefix", str(ENV), "--override-channels", "--channel", "conda-forge"]
    packages = [f"python={python_version()}", "pip"]
    if sys.platform == "linux":
        packages += ["bubblewrap"]
    if sys.platform == "linux" and not shutil.which("nvidia-smi"):
        # There PyPI's PyTorch brings gigabytes of CUDA. Unlike MKL, OpenBLAS is as fast on AMD.
        packages += ["pytorch=*=cpu_generic*", "torchvision=*=cpu*", "libblas=*=*openblas"]
    require(conda, "create", *options, *packages)
    succeeds(conda, "install", *options, "vlfeat")  # optional, and only cyvlfeat needs it
    install_scenelab("[deep]" if IS_RELEASE else "[deep,cluster,dev]")


def base_python() -> list[str]:
    """A Python of that version. On a later one, pip would spend long compiling, if it could."""
    version = python_version()
    if "{}.{}".format(*sys.version_info) == version:
        return [sys.executable]
    for command in ([f"python{version}"], ["py", f"-{version}"]):
        if shutil.which(command[0]) and succeeds(*command, "-c", "import ensurepip"):
            return command
    sys.exit(
        f"scenelab needs Python {version}, the newest for which all its libraries are built. "
        "Install that beside your own, or else micromamba, mamba or conda, and run this again."
    )


def install_with_pip() -> None:
    require(*base_python(), "-m", "venv", str(ENV))
    install_scenelab("" if IS_RELEASE else "[dev]")


def install_cyvlfeat() -> None:
    pip = [python(), "-m", "pip", "install"]
    flags = {"CFLAGS": f'"-I{ENV}/include"', "LDFLAGS": f'"-L{ENV}/lib" "-Wl,-rpath,{ENV}/lib"'}
    if not (
        succeeds(*pip, "cython", "setuptools", "wheel")
        and succeeds(*pip, "--no-build-isolation", "--no-deps", "cyvlfeat", **flags)
        and succeeds(python(), "-c", "import cyvlfeat.sift")
    ):
        say("cyvlfeat does not build here. Nothing needs it: scenelab.sift.dsift does the same.")


def ensure_environment() -> None:
    wanted = hashlib.sha256(os.fsencode(ENV) + RECIPE).hexdigest()  # an environment cannot move
    if STAMP.is_file() and STAMP.read_text() == wanted:
        return
    conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    say(f"Setting up {ENV} with {Path(conda or 'pip').stem}. This takes a few minutes, once.")
    shutil.rmtree(ENV, ignore_errors=True)
    ENV.parent.mkdir(parents=True, exist_ok=True)
    LOG.write_text("")
    if conda:
        install_with_conda(conda)
    else:
        install_with_pip()
    install_cyvlfeat()
    STAMP.write_text(wanted)
    LOG.unlink()


def main(words: list[str]) -> int:
    if not words:
        print(__doc__)
        return 0
    ensure_environment()
    if words[0] == "lab":
        os.chdir(ROOT)
        first = "00_start.ipynb" if IS_RELEASE else "notebooks/00_start.ipynb"
        arguments = ["jupyterlab", f"--ServerApp.root_dir={ROOT}", first, *words[1:]]
        if os.name != "nt" and os.geteuid() == 0:
            arguments.append("--allow-root")
    elif words[0] == "test" and not IS_RELEASE:
        os.chdir(ROOT)
        arguments = ["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"]
        arguments += words[1:]
    else:
        arguments = ["scenelab", *words]
    # -P: nothing in the current folder, which may be a submission, can replace a library.
    command = [python(), "-P", "-m", *arguments]
    if os.name == "nt":
        return subprocess.call(command, env=activated())
    os.execve(command[0], command, activated())


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the same command to start again.")
