"""Folders in the grader's cache, which are checked before use and made again if damaged."""

import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

from autograder.files import digest
from data_scripts.store import installing

_CHECKSUM = "checksum"


def cached_folder(folder: Path, fill: Callable[[Path], None]) -> Path:
    """`folder`, holding exactly what `fill` writes into an empty one."""
    if not _is_whole(folder):
        with installing(folder, replace=False) as new:
            if not _is_whole(folder):  # or another grader made it while this one waited
                shutil.rmtree(folder, ignore_errors=True)
                fill(new)
                (new / _CHECKSUM).write_text(_checksum(new))
                make_readable(new)
    return folder


def make_readable(folder: Path) -> None:
    """Let the sandbox's user read a tree, whatever the umask."""
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder).encode()
    except OSError:
        return False


def _checksum(folder: Path) -> str:
    files = (file for file in folder.rglob("*") if file.name != _CHECKSUM and file.is_file())
    return digest(sorted((file.name, zlib.crc32(file.read_bytes())) for file in files))
