"""Turn whatever one student uploaded into a submission's files."""

import io
import lzma
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.course.uploads import File, files_in, is_clutter
from autograder.stubs import stub_files
from scenelab.submission import PACKAGE
from scenelab.tasks import NOTEBOOKS

MAX_MB, MAX_ENTRIES, MAX_NESTING = (
    500,
    100_000,
    3,
)  # for one student; zips count with their contents
MAX_PATH_BYTES = 240

# What the release brought, which is not the student's work.
_GIVEN_FOLDERS = {"scenelab", "data_scripts"}
_GIVEN_FILES = {
    "run.py",
    "README.md",
    "LICENSE",
    "environment.yml",
    "pyproject.toml",
    "assignment.json",
}
_COPY = re.compile(r"(-\d+| ?\(\d+\)|( -)? copy( \d+)?|-Copy\d+)+$", re.IGNORECASE)
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


class Refused(Exception):
    """This student's upload is not unpacked at all."""


@dataclass
class Placed:
    files: dict[str, bytes] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Unpacker:
    def __init__(self) -> None:
        self._bytes = self._entries = 0

    def read(self, file: File) -> bytes:
        self._bytes += file.size
        if self._bytes > MAX_MB * 2**20:
            raise Refused(f"it unpacks to over {MAX_MB} MB")
        return file.read()

    def flatten(self, files: list[File], depth: int = 0) -> Iterator[File]:
        """The files, with each zip replaced by what it holds."""
        self._entries += len(files)
        if self._entries > MAX_ENTRIES:
            raise Refused(f"it holds over {MAX_ENTRIES:,} files")
        for file in files:
            if ".." in file.path.split("/") or re.match(r"/|[A-Za-z]:", file.path):
                raise Refused(f"the entry {file.path!r} would land outside its folder")
            if is_clutter(file.path):
                continue
            if not file.path.lower().endswith(".zip"):
                yield file
            elif depth == MAX_NESTING:
                raise Refused(f"its zips are nested over {MAX_NESTING} deep")
            else:
                archive = zipfile.ZipFile(io.BytesIO(self.read(file)))
                for inner in self.flatten(list(files_in(archive)), depth + 1):
                    yield inner._replace(path=f"{file.path}/{inner.path}", order=file.order)


def _plain(name: str) -> str:
    """A name without the marks of a copy: "a-1.py" and "a (1).py" are "a.py"."""
    stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
    return (_COPY.sub("", stem) or stem) + dot + suffix.lower()


def _rank(file: File, content: bytes) -> tuple[object, ...]:
    """Of several files for one place, the highest wins: written, then latest, then shallowest."""
    parts = file.path.split("/")
    marks = (_COPY.search(part.rpartition(".")[0] or part) for part in parts)
    copies = sum(int("".join(re.findall(r"\d", m[0]))[:6] or 1) for m in marks if m)
    is_stub = content.replace(b"\r\n", b"\n").decode(errors="replace") in stub_files().values()
    return not is_stub, file.order, copies, -len(parts)


def _targets(path: str, roots: set[str]) -> list[str] | None:
    """Where a file belongs; None for one of the release's own."""
    *folders, name = [part for part in path.split("/") if part not in ("", ".")]
    plain, known = _plain(name), _plain(name).lower()
    if plain.endswith(".ipynb"):
        return [known if known.removesuffix(".ipynb") in NOTEBOOKS else name[:-6] + ".ipynb"]
    if known == f"{PACKAGE}.py":
        return [known]
    if inside := [i for i, folder in enumerate(folders) if _plain(folder).lower() == PACKAGE]:
        below = folders[inside[-1] + 1 :]
        return ["/".join([PACKAGE, *below, known if known in stub_files() else name])]
    root = max((r for r in roots if path.startswith(r)), key=len, default=None)
    relative = None if root is None else path.removeprefix(root).split("/")
    if name in _GIVEN_FILES or (relative and len(relative) > 1 and relative[0] in _GIVEN_FOLDERS):
        return None
    if not plain.endswith(".py"):
        return []
    if relative and not (len(relative) == 1 and known in stub_files()):
        return ["/".join(relative)]
    # A loose module, or a loose helper, which may be imported either way.
    return [f"{PACKAGE}/{known}"] if known in stub_files() else [plain, f"{PACKAGE}/{plain}"]


def place(uploaded: list[File]) -> Placed:
    try:
        return _place(uploaded)
    except _DAMAGE as error:
        raise Refused(f"a zip in it is damaged or has a password ({error})") from error


def _place(uploaded: list[File]) -> Placed:
    unpacker, placed = _Unpacker(), Placed()
    files = list(unpacker.flatten(uploaded))
    beside_code = re.compile(rf"(.*/|){PACKAGE}[^/]*(/|\.py$)", re.IGNORECASE)
    roots = {match[1] for file in files if (match := beside_code.match(file.path))}
    if len(roots) > 100:
        raise Refused(f"it holds over 100 copies of {PACKAGE}")
    candidates = defaultdict(list)
    for file in files:
        targets = _targets(file.path, roots)
        if targets and all(t.isprintable() and len(t.encode()) <= MAX_PATH_BYTES for t in targets):
            content = unpacker.read(file)
            for target in targets:
                candidates[target].append((file, content))
        elif targets is not None:
            placed.left_out.append(file.path)
    for target, versions in candidates.items():
        chosen, content = max(versions, key=lambda version: _rank(*version))
        placed.files[target] = content
        if others := [file.path for file, other in versions if other != content]:
            placed.notes.append(f"Used {chosen.path}, not {', '.join(others[:5])}.")
    return placed
