"""What is in a student's submitted/ folder, and whether it has changed."""

import hashlib
import re
from functools import cached_property
from pathlib import Path

from autograder.assignment.full import FullAssignment
from autograder.files import digest
from autograder.submissions.archives import Refused, refusing_damage
from autograder.submissions.locating import ELSEWHERE, locate_work
from autograder.submissions.writings import Writings
from scenelab.assignment import Task
from scenelab.workspace.files import contents, file_of, list_folder
from scenelab.workspace.work import PACKAGE, Work


class Submission:
    """The folder as it is now, read once. However it got there, an upload's rules apply."""

    def __init__(self, folder: Path, assignment: FullAssignment) -> None:
        self.folder, self.exists = folder, folder.is_dir()
        self._assignment = assignment
        self.work, self.problem = Work(), ""
        try:
            self.work = _read(folder, assignment) if self.exists else Work()
        except (Refused, OSError) as error:
            self.problem = f"{folder} cannot be read: {error}."
        self._hashes = {p: hashlib.sha256(f.read()).digest() for p, f in self.work.files.items()}

    @cached_property
    def writings(self) -> Writings:
        return Writings(self.work)

    @property
    def code(self) -> dict[str, bytes]:
        return contents(self.work.code)

    @property
    def code_key(self) -> str:
        return digest([(path, self._hashes[path]) for path in sorted(self.work.code)])

    @property
    def files_key(self) -> str:
        return digest(sorted(self._hashes.items()), self.problem) if self.exists else ""

    @property
    def meaning_key(self) -> str:
        return digest(self.code_key, self.writings.key, self.problem)

    @property
    def _is_for_another_assignment(self) -> bool:
        modules = {f"{PACKAGE}/{task.module}.py" for task in self._assignment.tasks.values()}
        return self.work.code.keys().isdisjoint({f"{PACKAGE}.py", *modules})

    def doubt_about(self, task: Task, status: str) -> str:
        """Why a task's automatic zero may not be the student's due."""
        if not self.work.has_code:
            return f"No {PACKAGE} was handed in."
        if status == "not_started" and self._is_for_another_assignment:
            return f"It has none of the modules of {self._assignment.name}. Is it another's?"
        header = re.compile(rf"^(def|class) ({'|'.join(task.functions)})\b".encode(), re.MULTILINE)
        for path, source in self.code.items() if status == "not_started" else ():
            is_graded = path in (f"{PACKAGE}.py", f"{PACKAGE}/{task.module}.py")
            if (
                path.endswith(".py")
                and not is_graded
                and f'"{task.id}: write'.encode() not in source
                and header.search(source)
            ):
                return f"It is not started in its module, but is written in {path}."
        return ""

    @cached_property
    def marked_code_key(self) -> str:
        """Of the code as a person would mark it: without documents, folders or other copies."""
        paths = sorted(
            p for p in self.work.code if p.endswith(".py") or p not in self.work.documents
        )
        own = (path for path in paths if not (path.endswith("/") or path.startswith(ELSEWHERE)))
        return digest([(path, self._hashes[path]) for path in own])


def _read(folder: Path, assignment: FullAssignment) -> Work:
    work = locate_work(list(list_folder(folder)), assignment).work
    with refusing_damage("a file in it"):
        read = {path: file_of(path, file.read()) for path, file in work.files.items()}
    for files in (work.code, work.notebooks, work.documents):
        files |= {path: read[path] for path in files}
    return work


def plain_file(folder: Path, name: str) -> Path | None:
    """A file of a submission, unless it is missing or is a link."""
    file = folder / name
    return file if file.is_file() and not file.is_symlink() else None
