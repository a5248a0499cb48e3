"""Load a student's code as it is now on disk."""

import hashlib
import importlib
import importlib.machinery
import importlib.util
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from scenelab.assignment import Assignment
from scenelab.workspace.files import contents
from scenelab.workspace.work import PACKAGE, work_in


def python_sources(folder: Path, assignment: Assignment) -> dict[str, bytes]:
    code = contents(work_in(folder, assignment, ending=".py").code)
    return {path: source for path, source in code.items() if path.endswith(".py")}


def code_digest(folder: Path, assignment: Assignment) -> str:
    """Changes whenever one of the code's Python files does."""
    return hashlib.sha256(repr(python_sources(folder, assignment)).encode()).hexdigest()


class StudentCode:
    """A submission's functions as attributes, imported afresh whenever its files have changed.

    A single student_code.py is used in preference to the package, since only a student makes one.
    Without `may_change`, the files are looked at once.
    """

    _loaded: tuple[Path, str] | None = None  # what sys.modules holds now: folder, content
    _loaded_files: tuple[str, ...] = ()

    def __init__(self, folder: Path, assignment: Assignment, *, may_change: bool = True) -> None:
        self.folder, self._may_change = folder.resolve(), may_change
        self._assignment = assignment
        self._last_loaded: tuple[Path, str] | None = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if self._may_change or not self._last_loaded or self._last_loaded != StudentCode._loaded:
            self._forget_old_code()
            self._last_loaded = StudentCode._loaded
        task = self._assignment.task_of_function.get(name)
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

    def digest(self) -> str:
        return code_digest(self.folder, self._assignment)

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
        content = self.digest()
        if StudentCode._loaded == (self.folder, content):
            return
        if StudentCode._loaded:
            with suppress(ValueError):
                sys.path.remove(str(StudentCode._loaded[0]))
        sources = [self.folder / path for path in python_sources(self.folder, self._assignment)]
        own_files = {*map(str, sources), *StudentCode._loaded_files}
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
        StudentCode._loaded_files = tuple(map(str, sources))
