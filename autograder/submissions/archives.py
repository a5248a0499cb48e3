"""List what zips and tars hold, trusting nothing in them."""

import io
import lzma
import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from scenelab.errors import ScenelabError
from scenelab.workspace.files import File, file_of, is_clutter, list_folder
from scenelab.workspace.work import MB

MAX_MB, MAX_ENTRIES = 500, 100_000  # for one student; archives count with their contents

ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz|zst))$", re.IGNORECASE)
ANY_ARCHIVE = re.compile(rf"{ARCHIVE.pattern}|\.(rar|7z|zipx|sitx?|gz)$", re.IGNORECASE)
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, zstd.ZstdError),
    *(EOFError, OSError, RuntimeError, ValueError),
)


class Refused(Exception):
    """This student's upload is not unpacked at all."""


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise Refused(f"{name} is damaged or has a password ({error})") from error


class Unpacker:
    """Opens one student's archives, within the limits for them all."""

    def __init__(self) -> None:
        self._bytes = self._entries = 0

    def files_in(self, archive: File) -> list[File]:
        if not ARCHIVE.search(archive.name):
            raise Refused(f"{archive.name} is neither a zip nor a tar, so it cannot be opened")
        self._spend(archive.name, archive.size, 0)
        with refusing_damage(archive.name):
            stream = io.BytesIO(archive.read())
            if archive.suffix == ".zip":
                files = list(_zip_entries(zipfile.ZipFile(stream)))
                self._spend(archive.name, 0, len(files))
            else:
                files = list(self._tar_entries(archive.name, stream))
        return tidied(files)

    def _tar_entries(self, name: str, stream: io.BytesIO) -> Iterator[File]:
        """Read at once, since a compressed tar can only be read in order."""
        with tarfile.open(fileobj=stream) as archive:
            for entry in archive:
                self._spend(name, entry.size, 1)
                if entry.isdir():
                    yield file_of(f"{entry.name}/")
                elif entry.isfile() and (content := archive.extractfile(entry)):
                    yield file_of(unicodedata.normalize("NFC", entry.name), content.read())

    def _spend(self, name: str, size: int, entries: int) -> None:
        if self._bytes + size > MAX_MB * MB:
            raise Refused(f"{name} unpacks to over {MAX_MB} MB")
        if self._entries + entries > MAX_ENTRIES:
            raise Refused(f"{name} holds over {MAX_ENTRIES:,} files")
        self._bytes += size
        self._entries += entries


def _zip_entries(archive: zipfile.ZipFile) -> Iterator[File]:
    for entry in archive.infolist():
        path = unicodedata.normalize("NFC", entry.filename.replace("\\", "/"))
        yield File(path, entry.file_size, partial(archive.read, entry))


def tidied(files: list[File]) -> list[File]:
    """Without clutter, and under plain paths that stay inside their folder."""
    kept = []
    for file in files:
        parts = [part for part in file.path.split("/") if part not in ("", ".")]
        if ".." in parts or re.match(r"/.|[A-Za-z]:", file.path):
            raise Refused(f"the entry {file.path!r} would land outside its folder")
        if parts and not is_clutter(file.path):
            kept.append(file.at("/".join(parts) + ("/" if file.is_folder else "")))
    return kept


@contextmanager
def opened(source: Path) -> Iterator[list[File]]:
    """The files of a whole download: a folder or a zip."""
    if source.is_dir():
        yield sorted(list_folder(source.resolve()), key=lambda file: file.path.split("/"))
    elif not source.exists():
        raise ScenelabError(f"{source.resolve()} does not exist.")
    else:
        try:
            archive = zipfile.ZipFile(source)
        except zipfile.BadZipFile:
            raise ScenelabError(f"{source} is neither a folder nor a whole zip file.") from None
        with archive:
            yield [file for file in _zip_entries(archive) if not is_clutter(file.path)]
