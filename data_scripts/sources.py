"""Read the files of an archive, a folder or a download, whatever its layout."""

import lzma
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from data_scripts.store import DataError

_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, lzma.LZMAError)


def read_files(source: Path, max_bytes: int) -> Iterator[bytes]:
    """Yield the content of each file of at most `max_bytes`. Nothing is extracted to disk."""
    if not source.exists():
        raise DataError(f"{source} does not exist.")
    try:
        if source.is_dir():
            for path in source.rglob("*"):
                if path.is_file() and path.stat().st_size <= max_bytes:
                    yield path.read_bytes()
        elif zipfile.is_zipfile(source):
            with zipfile.ZipFile(source) as archive:
                for entry in archive.infolist():
                    if entry.file_size <= max_bytes:
                        yield archive.read(entry)
        else:
            with tarfile.open(source) as tar:
                for member in tar:
                    if member.isfile() and member.size <= max_bytes:
                        yield tar.extractfile(member).read()  # type: ignore[union-attr]
    except _DAMAGE as error:
        raise DataError(
            f"{source.name} is not a whole zip or tar archive. "
            "It may have been cut short: download it again."
        ) from error


def install_from_first(urls: Sequence[str], install: Callable[[Path], None]) -> None:
    """Download each address in turn, until `install` accepts what came."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    failures = []
    for url in urls:
        print(f"Downloading {url}", file=sys.stderr)
        try:
            with tempfile.TemporaryDirectory() as folder:
                # No archive checksum: hosts repack archives, and `install` verifies each file.
                downloader = pooch.HTTPDownloader(progressbar=True, timeout=30)
                install(Path(pooch.retrieve(url, None, "download", folder, downloader=downloader)))
            return
        except (OSError, DataError) as error:
            failures.append(f"  {url}\n    {error}")
    raise DataError(
        "No source worked:\n" + "\n".join(failures) + "\n"
        "Get a copy some other way, then add `--from ARCHIVE_OR_FOLDER` to this command."
    )
