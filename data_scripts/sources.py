"""Read the files of an archive, a folder or a download, whatever its layout."""

import lzma
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath

from data_scripts.store import DataError

_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, lzma.LZMAError)


def read_files(
    source: Path, wanted: Callable[[PurePath, int], bool]
) -> Iterator[tuple[PurePath, bytes]]:
    """Yield each file whose name and size are `wanted`. Nothing is extracted to disk."""
    if not source.exists():
        raise DataError(f"{source} does not exist.")
    try:
        if source.is_dir():
            for path in source.resolve().rglob("*"):
                if path.is_file() and wanted(path, path.stat().st_size):
                    yield path, path.read_bytes()
        elif zipfile.is_zipfile(source):
            with zipfile.ZipFile(source) as archive:
                for entry in archive.infolist():
                    if wanted(PurePath(entry.filename), entry.file_size):
                        yield PurePath(entry.filename), archive.read(entry)
        else:
            with tarfile.open(source) as tar:
                for member in tar:
                    if member.isfile() and wanted(name := PurePath(member.name), member.size):
                        yield name, tar.extractfile(member).read()  # type: ignore[union-attr]
    except _DAMAGE as error:
        raise DataError(
            f"{source.name} is not a whole zip or tar archive. "
            "It may have been cut short: download it again."
        ) from error


def install_from_first(
    urls: Sequence[str], install: Callable[[Path], None], sha256: str | None = None
) -> None:
    """Download each address in turn, until `install` accepts what came."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    failures = []
    for url in urls:
        print(f"Downloading {url}", file=sys.stderr)
        try:
            with tempfile.TemporaryDirectory() as folder:
                downloader = pooch.HTTPDownloader(progressbar=True, timeout=30)
                file = pooch.retrieve(url, sha256, "download", folder, downloader=downloader)
                install(Path(file))
            return
        except (OSError, ValueError, DataError) as error:
            failures.append(f"  {url}\n    {error}")
    raise DataError(
        "No source worked:\n" + "\n".join(failures) + "\n"
        "Get a copy some other way, then add `--from ARCHIVE_OR_FOLDER` to this command."
    )
