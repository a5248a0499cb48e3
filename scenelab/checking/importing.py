"""Let a package's name stand for one assignment's files.

A course's checks import each other, and the reference, by the names that the shipped ones use.
"""

import importlib
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from unittest import mock

PUBLIC_PACKAGE = "scenelab.checks"


@contextmanager
def importing_from(package_name: str, folder: Path) -> Iterator[ModuleType]:
    """For a while, the package's modules are the files in `folder`, and no others."""
    package = importlib.import_module(package_name)
    if list(package.__path__) == [str(folder)]:
        yield package
        return
    for cache in list(folder.rglob("__pycache__")):  # which misses an edit within one second
        shutil.rmtree(cache, ignore_errors=True)
    importlib.invalidate_caches()
    with mock.patch.dict(vars(package), __path__=[str(folder)]):
        set_aside = _unload_modules_of(package)
        try:
            yield package
        finally:
            _unload_modules_of(package)
            sys.modules.update(set_aside)


def _unload_modules_of(package: ModuleType) -> dict[str, ModuleType]:
    prefix = f"{package.__name__}."
    modules = {
        name: module
        for name, module in list(sys.modules.items())
        if name.startswith(prefix) and module.__name__ == name  # and not another's alias
    }
    for name in modules:
        del sys.modules[name]
        vars(package).pop(name.removeprefix(prefix), None)
    return modules
