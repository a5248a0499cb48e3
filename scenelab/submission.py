"""Find a student's code, and load it as it is now on disk."""

import hashlib
import importlib
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from scenelab.errors import ScenelabError
from scenelab.tasks import TASK_OF_FUNCTION

PACKAGE = "student_code"
# The assignment's own files, and those that Python or pytest would run unasked.
_NEVER_SUBMITTED = frozenset(
    {"scenelab", "data_scripts", "autograder", "tests", "benchmarks", "run.py"}
    | {"conftest.py", "sitecustomize.py", "usercustomize.py", "nbgrader_config.py"}
    | {"__pycache__", "__MACOSX", "site-packages"}
)


def holds_code(folder: Path) -> bool:
    return (folder / PACKAGE).is_dir() or (folder / f"{PACKAGE}.py").is_file()


def require_code(folder: Path) -> Path:
    """The folder that holds student_code, given that folder or student_code itself."""
    for candidate in (folder, *[folder.resolve().parent] * (folder.resolve().stem == PACKAGE)):
        if holds_code(candidate):
            return candidate
    raise ScenelabError(f"{folder} holds neither {PACKAGE}/ nor {PACKAGE}.py.")


def find_workspace(start: Path | None = None) -> Path:
    """The nearest folder, from `start` upward, that holds student_code."""
    start = (start or Path.cwd()).resolve()
    for folder in (start, *start.parents):
        if holds_code(folder):
            return folder
    raise ScenelabError(
        f"There is no {PACKAGE}/ in {start} or above it. Change to the assignment's folder."
    )


def code_files(folder: Path) -> Iterator[Path]:
    """All of student_code, and the helper modules and packages beside it. Never a symbolic link."""
    for path in _entries(folder):
        if path.is_dir():
            if path.name == PACKAGE or any(path.glob("*.py")):
                files = _files_under(path)
                yield from (file for file in files if path.name == PACKAGE or file.suffix == ".py")
        elif path.suffix == ".py":
            yield path


def code_digest(folder: Path) -> str:
    """Changes whenever one of the code's Python files does."""
    sources = (path.read_bytes() for path in code_files(folder) if path.suffix == ".py")
    return hashlib.sha256(b"\0".join(sources)).hexdigest()


def _entries(folder: Path) -> list[Path]:
    return sorted(
        Path(entry.path)
        for entry in os.scandir(folder)
        if not entry.name.startswith(".")
        and entry.name not in _NEVER_SUBMITTED
        and (entry.is_dir(follow_symlinks=False) or entry.is_file(follow_symlinks=False))
    )


def _files_under(folder: Path) -> Iterator[Path]:
    pending = [folder]
    while pending:
        for path in _entries(pending.pop()):
            if path.is_dir():
                pending.append(path)
            else:
                yield path


class StudentCode:
    """A submission's functions as attributes, imported afresh whenever its files have changed.

    A single student_code.py is used in preference to the package, since only a student makes one.
    """

    _loaded: tuple[Path, str] | None = None  # what sys.modules holds now: folder, content

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self._forget_old_code()
        task = TASK_OF_FUNCTION.get(name)
        has_own_module = (
            task is not None
            and self._entry_point().name == "__init__.py"
            and (self.folder / PACKAGE / f"{task.module}.py").is_file()
        )
        try:
            package = sys.modules.get(PACKAGE) or self._import_package()
        except Exception:
            if not has_own_module:
                raise
            # __init__.py imports a broken module, which need not be this function's.
            package = self._import_package(run_init=False)
        if hasattr(package, name):
            return getattr(package, name)
        if task is None:
            raise AttributeError(f"{PACKAGE} has no {name!r}")
        if has_own_module:
            with suppress(AttributeError):
                return getattr(importlib.import_module(f"{PACKAGE}.{task.module}"), name)
        raise NotImplementedError(f"{task.id}: {PACKAGE} has no function {name}")

    def _entry_point(self) -> Path:
        single = self.folder / f"{PACKAGE}.py"
        return single if single.is_file() else self.folder / PACKAGE / "__init__.py"

    def _import_package(self, run_init: bool = True) -> ModuleType:
        entry = self._entry_point()
        if run_init and entry.is_file():
            spec = importlib.util.spec_from_file_location(PACKAGE, entry)
        else:
            spec = importlib.machinery.ModuleSpec(PACKAGE, None, is_package=True)
            spec.submodule_search_locations = [str(entry.parent)]
        assert spec is not None
        module = sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
        if spec.origin is None:  # `inspect` fails on a __file__ that was a path and is now None
            vars(module).pop("__file__", None)
        try:
            if run_init and entry.is_file() and spec.loader:
                spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[PACKAGE]
            raise
        return module

    def _forget_old_code(self) -> None:
        content = code_digest(self.folder)
        if StudentCode._loaded == (self.folder, content):
            return
        if StudentCode._loaded:
            with suppress(ValueError):
                sys.path.remove(str(StudentCode._loaded[0]))
        sources = [path for path in code_files(self.folder) if path.suffix == ".py"]
        own_files = set(map(str, sources))
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if name.partition(".")[0] == PACKAGE or (file in own_files and name != "__main__"):
                del sys.modules[name]
        for path in sources:  # Python would trust bytecode of the same size and second
            with suppress(OSError):
                Path(importlib.util.cache_from_source(str(path))).unlink()
        sys.path.insert(0, str(self.folder))
        importlib.invalidate_caches()
        StudentCode._loaded = (self.folder, content)
