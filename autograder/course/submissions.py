"""What is in a student's submitted/ folder, and whether it has changed."""

from pathlib import Path
from typing import NamedTuple

from autograder.course.notebooks import notebook_files
from autograder.files import content_digest, digest
from autograder.sandbox.remote import submitted_files
from autograder.stubs import stub_files
from scenelab.checks.faults import StudentFault
from scenelab.submission import PACKAGE, holds_code


def read_code(folder: Path) -> dict[str, bytes]:
    """The code's files. Raises `StudentFault` if they are over the limit."""
    files = [] if folder.is_symlink() else submitted_files(folder)
    code = {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
    if set(code) & set(stub_files()) and not holds_code(folder):  # modules, copied in by hand
        code |= {f"{PACKAGE}/{name}": content for name, content in code.items()}
    return code


class Keys(NamedTuple):
    """Empty where there is no submission."""

    code: str
    submission: str  # changes with the code or the notebooks


def keys_of(folder: Path) -> Keys:
    if not folder.is_dir():
        return Keys("", "")
    try:
        code = digest(read_code(folder))
    except StudentFault as fault:
        code = digest(str(fault))
    return Keys(code, digest(code, content_digest(notebook_files(folder), folder)))


def plain_file(folder: Path, name: str) -> Path | None:
    """A file of a submission, unless it is missing or is a link."""
    file = folder / name
    return file if file.is_file() and not file.is_symlink() else None
