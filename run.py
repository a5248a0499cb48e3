#!/usr/bin/env python3
"""Set up scenelab on first use, then run it.

python3 run.py lab      open the first notebook
python3 run.py install  fetch now what would wait for its first use, such as PyTorch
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
FIRST_NEED = ROOT / "scenelab" / "first_need.py"
RECIPE = b"".join(
    map(Path.read_bytes, [ROOT / "environment.yml", ROOT / "pyproject.toml", FIRST_NEED])
)
# `nbgrader submit` copies a release's whole folder, so its environment lives elsewhere. All the
# releases that one scenelab made have the same recipe, and share it.
SHARED = Path.home() / ".scenelab" / hashlib.sha256(RECIPE).hexdigest()[:12]
ENV = SHARED if IS_RELEASE else ROOT / ".venv"
STAMP = ENV / "scenelab-ready"  # written last: without it, an install was interrupted
LOG = ENV.with_name(ENV.name + ".log")
PROGRAM_FOLDERS = [ENV, ENV / "Scripts", ENV / "Library/bin"] if os.name == "nt" else [ENV / "bin"]
UV_FOLDER = ENV / "uv"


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


def require(has_worked: bool, advice: str = "Run the same command to try again.") -> None:
    if not has_worked:
        say("\n".join(LOG.read_text(errors="replace").splitlines()[-15:]))
        sys.exit(f"Set-up failed; the whole log is {LOG}. {advice}")


def python_version() -> str:
    """The newest for which every library has a build."""
    return re.findall(r"python=([\d.]+)", (ROOT / "environment.yml").read_text())[0]


def conda() -> str | None:
    return next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)


def uv() -> str | None:
    return shutil.which("uv", path=str(UV_FOLDER / "bin")) or shutil.which("uv")


def fetch_uv(with_python: str) -> None:
    """It installs many times as fast as pip, and can fetch a Python."""
    if not uv():
        succeeds(with_python, "-m", "pip", "install", "--target", str(UV_FOLDER), "uv")


def install(*words: str) -> bool:
    """pip is the slow one, but it knows a university's mirror where uv may not."""
    program = uv()
    if program and succeeds(program, "pip", "install", "--python", python(), *words):
        return True
    return succeeds(python(), "-m", "pip", "install", *words)


def create_with_conda(program: str) -> None:
    options = ["--yes", "--prefix", str(ENV), "--override-channels", "--channel", "conda-forge"]
    packages = [f"python={python_version()}", "pip"]
    if sys.platform == "linux":
        packages += ["bubblewrap", "libstdcxx"]  # for the sandbox, and for conda's PyTorch
    require(succeeds(program, "create", *options, *packages))
    fetch_uv(python())


def create_without_conda() -> None:
    version = python_version()
    is_right = "{}.{}".format(*sys.version_info) == version
    fetch_uv(sys.executable)
    program, wanted = uv(), sys.executable if is_right else version
    venv = ["venv", "--seed", "--allow-existing", "--no-project", "--python", wanted, str(ENV)]
    if program and succeeds(program, *venv):
        return
    pythons = [[sys.executable]] if is_right else [[f"python{version}"], ["py", f"-{version}"]]
    require(
        any(
            shutil.which(words[0]) and succeeds(*words, "-m", "venv", str(ENV)) for words in pythons
        ),
        f"scenelab needs Python {version}, the newest for which all its libraries are built. "
        "Install that, or else uv, micromamba, mamba or conda, and run this again.",
    )


def install_scenelab() -> None:
    """A clone is installed in place. A release is copied, so that its folder may move."""
    if not IS_RELEASE:
        require(install("--editable", "."))
        return
    with tempfile.TemporaryDirectory() as folder:  # a build leaves files behind
        shutil.copy(ROOT / "pyproject.toml", folder)
        for package in ("scenelab", "data_scripts"):
            shutil.copytree(ROOT / package, Path(folder, package))
        require(install(folder))


def library_folder() -> Path:
    inside = "Lib" if os.name == "nt" else f"lib/python{python_version()}"
    return ENV / inside / "site-packages"


def leave_the_rest_for_first_need() -> None:
    tools = [str(Path(program).parent) for program in (uv(), conda()) if program]
    (ENV / "tools").write_text(os.pathsep.join(tools), "utf-8")
    shutil.copy(FIRST_NEED, library_folder() / "scenelab_first_need.py")
    (library_folder() / "scenelab_first_need.pth").write_text("import scenelab_first_need")


def ensure_environment() -> None:
    wanted = hashlib.sha256(os.fsencode(ENV) + RECIPE).hexdigest()  # an environment cannot move
    if STAMP.is_file() and STAMP.read_text() == wanted:
        return
    say(f"Setting up {ENV}. This takes a minute or so, once.")
    shutil.rmtree(ENV, ignore_errors=True)
    ENV.parent.mkdir(parents=True, exist_ok=True)
    LOG.write_text("")
    if program := conda():
        create_with_conda(program)
    else:
        create_without_conda()
    install_scenelab()
    leave_the_rest_for_first_need()
    STAMP.write_text(wanted)
    LOG.unlink()


def ensure_everything() -> None:
    """A grader has whatever students may use, compiled, since its sandbox cannot write that."""
    if (stamp := ENV / "scenelab-whole").is_file():
        return
    if subprocess.call([python(), "-P", "-m", "scenelab_first_need"], env=activated()):
        sys.exit(1)
    if not IS_RELEASE:
        say("Installing the tools for grading and testing, once.")
        require(install("--editable", ".[cluster,dev]"))
        succeeds(
            python(), "-m", "compileall", "-qq", "-j0", "-x", "[/]tests[/]", str(library_folder())
        )
        LOG.unlink()
    stamp.touch()


def main(words: list[str]) -> int:
    if not words:
        print(__doc__)
        return 0
    ensure_environment()
    if words[0] == "install" or (words[0] in ("course", "test") and not IS_RELEASE):
        ensure_everything()
    if words[0] == "install":
        return 0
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
