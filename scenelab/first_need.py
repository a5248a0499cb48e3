"""Install PyTorch or cyvlfeat when a notebook, a student's code or scenelab first imports it.

run.py puts a copy of this file into the environments that it makes, and has Python load that at
every start. So it imports little, and nothing of scenelab. Other environments are left alone.

    python -m scenelab_first_need    installs all of it now
"""

import os
import sys

NEVER = "SCENELAB_NO_INSTALLS"  # set this variable, and a missing library is only an error

_OWN = "scenelab", "autograder"
_LIBRARY_FOLDER = os.path.dirname(__file__)  # noqa: PTH120 (pathlib is slow to import)
_PREFIX = sys.prefix


def _succeeds(*command: str, **variables: str) -> bool:
    import subprocess

    with open(f"{_PREFIX}/installs.log", "a") as log:  # noqa: PTH123
        env = os.environ | variables | {NEVER: "1"}
        return subprocess.call(command, env=env, stdout=log, stderr=log) == 0


def _program(*names: str) -> str | None:
    """run.py notes where it found its tools, since a notebook's PATH may lack them."""
    import shutil
    from pathlib import Path

    path = os.pathsep.join([Path(_PREFIX, "tools").read_text("utf-8"), os.environ.get("PATH", "")])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def _from_conda(verb: str, prefix: str, *packages: str) -> bool:
    conda = _program("micromamba", "mamba", "conda")
    if not (conda and os.path.isdir(f"{_PREFIX}/conda-meta")):  # noqa: PTH112
        return False
    channel = "--override-channels", "--channel", "conda-forge"
    return _succeeds(conda, verb, "--yes", "--prefix", prefix, *channel, *packages)


def _from_pypi(*words: str, uv_only: bool = False, **variables: str) -> bool:
    """pip is the slow one, but it knows a university's mirror where uv may not."""
    uv, python = _program("uv"), sys.executable
    if uv and _succeeds(uv, "pip", "install", "--python", python, *words, **variables):
        return True
    return not uv_only and _succeeds(python, "-m", "pip", "install", *words, **variables)


def _small_torch_from_conda() -> bool:
    """In a prefix of its own, so that it replaces no library that a running notebook has loaded."""
    import site
    from pathlib import Path

    version, prefix = "{}.{}".format(*sys.version_info), f"{_PREFIX}/deep"
    builds = "pytorch=*=cpu_generic*", "torchvision=*=cpu*", "libblas=*=*openblas"
    if not (
        _from_conda("create", prefix, f"python={version}", *builds)
        and _from_pypi("huggingface_hub", "pyyaml")
        and _from_pypi("--no-deps", "timm")
    ):
        return False
    folder = f"{prefix}/lib/python{version}/site-packages"
    Path(_LIBRARY_FOLDER, "scenelab_deep.pth").write_text(folder, "utf-8")
    site.addsitedir(folder)
    return True


def _install_torch() -> bool:
    """PyPI's PyTorch brings gigabytes of CUDA on Linux, and none on Windows. uv knows better."""
    packages, has_gpu = ("torch", "torchvision", "timm"), _program("nvidia-smi")
    if sys.platform == "linux" and not has_gpu and _small_torch_from_conda():
        return True
    if sys.platform == "linux" or has_gpu:
        return _from_pypi("--torch-backend=auto", *packages, uv_only=True) or _from_pypi(*packages)
    return _from_pypi(*packages)


def _install_cyvlfeat() -> bool:
    libraries = f'"-L{_PREFIX}/lib" "-Wl,-rpath,{_PREFIX}/lib"'
    build = "--no-build-isolation", "--no-deps", "cyvlfeat"
    return (
        _from_conda("install", _PREFIX, "vlfeat")
        and _from_pypi("cython", "setuptools", "wheel")
        and _from_pypi(*build, CFLAGS=f'"-I{_PREFIX}/include"', LDFLAGS=libraries)
    )


_TORCH = "PyTorch", _install_torch, "Connect to the internet, and try again."
_CYVLFEAT = "cyvlfeat", _install_cyvlfeat, "Nothing needs it: scenelab.sift.dsift does the same."
_INSTALLERS = {"torch": _TORCH, "torchvision": _TORCH, "timm": _TORCH, "cyvlfeat": _CYVLFEAT}


def _find(module: str) -> object:
    from importlib import invalidate_caches
    from importlib.machinery import PathFinder

    invalidate_caches()
    return PathFinder.find_spec(module)


def install(module: str) -> None:
    import site

    from filelock import FileLock

    title, installer, advice = _INSTALLERS[module]
    with FileLock(f"{_PREFIX}/installs.lock"):  # two notebooks may ask at once
        site.addsitedir(_LIBRARY_FOLDER)  # and the other may have added a folder
        if _find(module):
            return
        print(
            f"Installing {title}. This can take a few minutes, once.", file=sys.stderr, flush=True
        )
        if not installer():
            log = os.path.join(_PREFIX, "installs.log")  # noqa: PTH118
            print(f"{title} was not installed; the log is {log}. {advice}", file=sys.stderr)


def _is_wanted() -> bool:
    """Libraries only look whether PyTorch is there, and so does `importlib.util.find_spec`."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_code.co_filename.startswith("<frozen importlib._bootstrap"):
        frame = frame.f_back
    file, package = frame.f_code.co_filename, frame.f_globals.get("__name__", "").partition(".")[0]
    is_a_librarys = package in sys.stdlib_module_names or "site-packages" in file
    return package in _OWN or not is_a_librarys


class Finder:
    """Python asks it last, for a module that it cannot find."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if name not in _INSTALLERS or os.environ.get(NEVER) or not _is_wanted():
            return None
        install(name)
        return _find(name)


if __name__ == "__main__":
    install("timm")
    install("cyvlfeat")
    sys.exit(not _find("timm"))
elif __name__ == "scenelab_first_need":
    sys.meta_path.append(Finder())  # type: ignore[arg-type]
