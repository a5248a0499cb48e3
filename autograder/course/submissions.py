"""What is in a student's submitted/ folder, and whether it has changed."""

from pathlib import Path

from autograder.course.notebooks import notebook_files
from autograder.files import content_digest, digest
from autograder.sandbox.remote import submitted_files
from scenelab.checks.faults import StudentFault


def read_code(folder: Path) -> dict[str, bytes]:
    """The code's files. Raises `StudentFault` if they are over the limit."""
    files = [] if folder.is_symlink() else submitted_files(folder)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def code_key(folder: Path) -> str:
    try:
        return digest(read_code(folder))
    except StudentFault as fault:
        return digest(str(fault))


def submission_key(folder: Path) -> str:
    """Changes with the code or the notebooks. Empty where there is no submission."""
    if not folder.is_dir():
        return ""
    return digest(code_key(folder), content_digest(notebook_files(folder), folder))
