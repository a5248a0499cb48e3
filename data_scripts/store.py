"""Where data sets live, and how one is put there whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path


class DataError(Exception):
    """A data set or image cannot be had. The message names the cause and the fix."""


def data_folder() -> Path:
    """The folder named by SCENELAB_DATA, or else one in the user's cache."""
    named = os.environ.get("SCENELAB_DATA")
    return Path(named).expanduser().resolve() if named else user_cache_path("scenelab") / "data"


@contextmanager
def installing(target: Path, *, replace: bool = True) -> Iterator[Path]:
    """Yield an empty folder, which becomes `target` only if the block finishes.

    With `replace=False`, a `target` that another process installed meanwhile is kept.
    """
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    new, old = (target.with_name(f".{target.name}.{suffix}") for suffix in ("new", "old"))
    with FileLock(target.with_name(f".{target.name}.lock")):
        shutil.rmtree(new, ignore_errors=True)
        new.mkdir()
        try:
            yield new
            if replace and target.exists():
                shutil.rmtree(old, ignore_errors=True)
                target.rename(old)
            if not target.exists():
                new.rename(target)
            shutil.rmtree(old, ignore_errors=True)
        finally:
            shutil.rmtree(new, ignore_errors=True)
