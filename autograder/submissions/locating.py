"""Find the assignment's folder in whatever one student uploaded.

Which of that folder's files count is then for `scenelab.workspace.work` to say.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.assignment.full import FullAssignment
from autograder.release.stubs import is_stub
from autograder.submissions.archives import ANY_ARCHIVE, Refused, Unpacker, refusing_damage, tidied
from scenelab.workspace.files import File
from scenelab.workspace.work import MB, PACKAGE, Work, select_work

MAX_NESTING, MAX_COPIES = 3, 100
ELSEWHERE = "elsewhere/"  # for notebooks and documents from outside the assignment's folder

_SINGLE_FILE = f"{PACKAGE}.py"
_COPY = re.compile(r"(-\d+| ?\(\d+\)|( -)? copy( \d+)?|-Copy\d+)+$", re.IGNORECASE)
_LMS_NUMBER = re.compile(r"(?:-| ?\()(\d{1,3})\)?(?=(\.\w+)+$)")  # the second a.py is a-1.py
_BACKUP = re.compile(
    r"back_?up|(?<![a-z])(bak|old|copy|orig(inal)?)(?![a-z])|\(\d+\)", re.IGNORECASE
)


@dataclass
class Located:
    work: Work
    notes: list[str] = field(default_factory=list)


class _Copy(NamedTuple):
    """One copy of the code."""

    home: str  # the folder that holds it
    package: str  # its path: a folder, a single file, or `home` for modules that lie loose
    files: list[File]  # the Python files directly in it


def locate_work(
    uploaded: list[File], assignment: FullAssignment, lms_order: Mapping[str, int] | None = None
) -> Located:
    """`lms_order` numbers the files that an LMS received one by one, where it is known."""
    with refusing_damage("a file in it"):
        recency = {
            file.path: _recency(file, lms_order[file.path]) for file in uploaded if lms_order
        }
        return _Search(assignment, recency).through(uploaded)


class _Search:
    """Of one upload. `recency` has the files that were uploaded alone; higher is later."""

    def __init__(self, assignment: FullAssignment, recency: dict[str, tuple[int, int]]) -> None:
        self._assignment, self._recency = assignment, recency
        self._modules = assignment.module_files
        notebooks = (f"{name}.ipynb" for name in assignment.lessons)
        self._known_names = {PACKAGE, _SINGLE_FILE, *self._modules, *notebooks}
        self._notes: list[str] = []

    def through(self, uploaded: list[File]) -> Located:
        files = tidied(uploaded)
        if self._recency:
            files = self._latest_under_plain_names(files)
        files = self._with_archives_opened(files)
        if chosen := self._best_copy(files):
            files = self._arranged(files, chosen)
        elif len(uploaded) == 1:
            files = [file.at(file.path.removeprefix(f"{uploaded[0].path}/")) for file in files]
        return Located(select_work(files, self._assignment), self._notes)

    def _is_written(self, copy: _Copy) -> bool:
        modules = [file for file in copy.files if self._plain(file.name) in self._known_names]
        return any(
            file.size > MB or not is_stub(self._assignment, self._plain(file.name), file.read())
            for file in modules or copy.files
        )

    def _plain(self, name: str) -> str:
        """A name without the marks of a copy: "a-1.py" and "a (1).py" are "a.py"."""
        stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
        plain = (_COPY.sub("", stem[-200:]) or stem) + dot + suffix
        return plain.lower() if plain.lower() in self._known_names else plain

    def _latest_under_plain_names(self, files: list[File]) -> list[File]:
        """An LMS renames a file that is uploaded again. Only here do such numbers mean "later"."""
        by_path = {file.path: file for file in files}
        versions = defaultdict(list)
        for file in files:
            if file.depth == 0 and not ANY_ARCHIVE.search(file.name):
                name = _LMS_NUMBER.sub("", file.name)
                versions[name.lower() if name.lower() in self._known_names else name].append(file)
        for name, found in versions.items():
            latest = max(found, key=lambda file: self._recency.get(file.path, (0, 0)))
            if name in self._known_names or latest.suffix == ".py":
                earlier = [file for file in found if file is not latest]
                by_path = {path: file for path, file in by_path.items() if file not in found}
                by_path |= {
                    ELSEWHERE + file.path: file for file in earlier if file.suffix == ".ipynb"
                }
                self._notes += [f"Used {latest.path}, not {file.path}." for file in earlier]
            by_path.setdefault(name, latest)  # data-1.npy beside data.npy may be other data
            self._recency[name] = self._recency.get(latest.path, (0, 0))
        return [file.at(path) for path, file in by_path.items()]

    def _with_archives_opened(self, files: list[File]) -> list[File]:
        """Level by level, while the code or the notebooks are still to be found."""
        unpacker, newest, refusals = Unpacker(), files, []
        for level in range(MAX_NESTING + 1):
            archives = [file for file in newest if ANY_ARCHIVE.search(file.name)]
            if not archives:
                break
            has_package = any(
                c.package != c.home and self._is_written(c) for c in self._copies(files)
            )
            if has_package and any(file.suffix == ".ipynb" for file in files):
                break
            newest = []
            for archive in sorted(archives, key=lambda file: file.size):
                try:
                    if level == MAX_NESTING:
                        raise Refused(f"its archives are nested over {MAX_NESTING} deep")
                    inner = unpacker.files_in(archive)
                except Refused as error:
                    refusals.append((archive, error))
                    continue
                if level == 0 or any(_may_hold_work(file) for file in inner):
                    newest += [file.at(f"{archive.path}/{file.path}") for file in inner]
            opened = {
                file.path[: end.start()] for file in newest for end in re.finditer("/", file.path)
            }
            files = [file for file in files if file.path not in opened] + newest
        copies = self._copies(files) if refusals else []
        has_code = any(self._is_written(copy) for copy in copies)
        for archive, refusal in refusals:
            may_be_later = archive.path in self._recency
            is_needed = may_be_later or not has_code
            if not copies or (is_needed and self._may_be_the_submission(archive, copies)):
                raise refusal
            self._notes.append(f"Not opened: {refusal}.")
        return files

    def _may_be_the_submission(self, archive: File, copies: list[_Copy]) -> bool:
        """It is named as `submit` names it, or like another archive that holds code."""
        names = {self._plain(copy.home.partition("/")[0]) for copy in copies}
        return (
            archive.name.lower().startswith(("submission", PACKAGE))
            or self._plain(archive.name) in names
        )

    def _copies(self, files: list[File]) -> list[_Copy]:
        found: dict[tuple[str, str], list[File]] = defaultdict(list)
        for file in (file for file in files if file.suffix == ".py"):
            folder = file.path.removesuffix(file.name)
            parent = folder.rstrip("/").rpartition("/")[2]
            if self._plain(parent) == PACKAGE and self._plain(file.name) != _SINGLE_FILE:
                found[folder.removesuffix(f"{parent}/"), folder].append(file)
            elif self._plain(file.name) == _SINGLE_FILE:
                found[folder, file.path].append(file)
            elif self._plain(file.name) in self._modules - {"__init__.py"} and not _is_ours(folder):
                found[folder, folder].append(file)
        if len(found) > MAX_COPIES:
            raise Refused(f"it holds over {MAX_COPIES} copies of {PACKAGE}")
        return [_Copy(*place, modules) for place, modules in found.items()]

    def _best_copy(self, files: list[File]) -> _Copy | None:
        def rank(copy: _Copy) -> tuple[object, ...]:
            name = copy.package.removeprefix(copy.home).rstrip("/")
            is_exact = name in (PACKAGE, _SINGLE_FILE)
            archives = [part for part in copy.home.split("/") if ANY_ARCHIVE.search(part)]
            latest = self._recency.get(copy.package.partition("/")[0], (0, 0))
            return (
                self._is_written(copy),
                bool(name),  # a package, and not loose modules
                -len(archives),
                latest,
                is_exact,
                not _BACKUP.search(copy.home),
                -copy.home.count("/"),
                name == _SINGLE_FILE,
            )

        if len(copies := self._copies(files)) < 2:
            return next(iter(copies), None)
        ranked = sorted(((rank(c), c) for c in copies), key=lambda pair: pair[0], reverse=True)
        (best_rank, best), *others = ranked
        for other_rank, other in others:
            is_apart = other.package and other.home != best.home  # loose modules are told of later
            if is_apart and self._is_written(other) and _sources(other) != _sources(best):
                if other_rank == best_rank:
                    raise Refused(
                        f"either {best.package} or {other.package} could be the final code"
                    )
                self._notes.append(
                    f"Used {best.package or 'the loose modules'}, not {other.package}."
                )
        return best

    def _arranged(self, files: list[File], chosen: _Copy) -> list[File]:
        """The files by their path from the chosen copy's home, with the code properly named."""
        loose = [file for file in files if file.path in self._recency]
        by_path: dict[str, File] = {}
        for file in files:
            if file.path.startswith(chosen.home) and file.path != chosen.home:
                by_path[file.path.removeprefix(chosen.home)] = file
            elif not (file.suffix == ".py" or file in loose or file.is_folder):
                by_path[ELSEWHERE + file.path] = file
        by_path |= self._under_proper_names(by_path, chosen)
        archive = chosen.home.partition("/")[0]
        for file in loose if chosen.home else []:  # uploaded beside the archive that holds the code
            path = f"{PACKAGE}/{file.name}" if file.name in self._modules else file.name
            is_later = self._recency[file.path] >= self._recency.get(archive, (0, 0))
            is_untouched = file.size <= MB and is_stub(self._assignment, file.name, file.read())
            if path in by_path and (is_untouched or not is_later):
                path = ELSEWHERE + file.name
            elif path in by_path:
                self._notes.append(f"Used {file.name}, not the one in {chosen.home}.")
                by_path[ELSEWHERE + file.name] = by_path[path]
            by_path[path] = file
        return [file.at(path) for path, file in by_path.items()]

    def _under_proper_names(
        self, by_path: dict[str, File], chosen: _Copy
    ) -> Iterator[tuple[str, File]]:
        """The exact name always wins. Another spelling stands in only where that is missing."""
        package = chosen.package.removeprefix(chosen.home)
        if package.endswith(".py"):
            yield _SINGLE_FILE, by_path.pop(package)
            return
        misnamed = [
            path for path in by_path if path.startswith(package) and package != f"{PACKAGE}/"
        ]
        for path in misnamed:
            if package or path in self._modules:
                yield f"{PACKAGE}/{path.removeprefix(package)}", by_path.pop(path)
            elif path.endswith(".py") and "/" not in path and path != "run.py":
                yield (
                    f"{PACKAGE}/{path}",
                    by_path[path],
                )  # a helper may be imported either way
        missing = self._modules - {file.name for file in chosen.files}
        for file in sorted(chosen.files, key=lambda file: file.name):
            if self._plain(file.name) in missing:
                yield f"{PACKAGE}/{self._plain(file.name)}", file


def _recency(file: File, order: int) -> tuple[int, int]:
    number = _LMS_NUMBER.search(file.name)
    return order, int(number[1]) if number else 0


def _may_hold_work(file: File) -> bool:
    return file.suffix in (".py", ".ipynb") or bool(ANY_ARCHIVE.search(file.name))


def _is_ours(folder: str) -> bool:
    """scenelab has modules of its own with the same names as a student's."""
    return bool(re.search(r"(^|/)(scenelab/(pipelines|plots)|autograder/reference)/$", folder))


def _sources(copy: _Copy) -> dict[str, bytes]:
    return {file.name: file.read() for file in copy.files if file.size <= MB}
