"""What is in a student's submitted/ folder, and whether it has changed."""

from pathlib import Path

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
