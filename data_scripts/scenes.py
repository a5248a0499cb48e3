"""The 15-scene set of Lazebnik, Schmid and Ponce (2006), in the split of James Hays's course."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from data_scripts.sources import install_from_first, read_files
from data_scripts.store import DataError, data_folder, installing

URLS = (
    "https://web.archive.org/web/20070829035029/"
    "http://www-cvr.ai.uiuc.edu/ponce_grp/data/scene_categories/scene_categories.zip",
    "https://github.com/rogerlucena/rdfia/archive/a6d4af92af9bb45b7f0b44f6f329c84812c3bd73.zip",
)
# One line an image: the first 16 hex digits of its SHA-256, and its place in the split.
MANIFEST = Path(__file__).with_name("scenes_manifest.txt")
MAX_IMAGE_BYTES = 1_000_000


def folder() -> Path:
    return data_folder() / "scenes"


def install(source: Path | None = None, urls: Sequence[str] = URLS) -> Path:
    """Install from `source`, or else download unless a sound copy is already there."""
    if source is not None:
        _install_from(source)
    elif not _is_intact():
        # No archive checksum: hosts repack archives, and each image is verified instead.
        install_from_first(urls, _install_from)
    return folder()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _manifest() -> list[list[str]]:
    return [line.split() for line in MANIFEST.read_text().splitlines()]


def _is_intact() -> bool:
    files = [(digest, folder() / name) for digest, name in _manifest()]
    return all(path.is_file() and _digest(path.read_bytes()) == digest for digest, path in files)


def _install_from(source: Path) -> None:
    wanted = defaultdict(list)
    manifest = _manifest()
    for digest, name in manifest:
        wanted[digest].append(name)
    with installing(folder()) as new:
        for _, content in read_files(source, lambda _, size: size <= MAX_IMAGE_BYTES):
            for name in wanted.pop(_digest(content), []):
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                (new / name).write_bytes(content)
        missing = sorted(name for names in wanted.values() for name in names)
        if missing:
            raise DataError(
                f"{source.name} holds {len(manifest) - len(missing):,} of the {len(manifest):,} "
                f"scene images; {missing[0]}, for one, is missing or altered. Nothing was changed."
            )
