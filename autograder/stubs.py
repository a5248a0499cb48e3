"""Generate the repository's student_code/: ``python -m autograder.stubs [--check]``."""

import sys

from autograder.assignment.full import load_assignment
from autograder.files import PROJECT
from autograder.release.stubs import stub_files
from scenelab.workspace.files import write_files
from scenelab.workspace.work import PACKAGE

if __name__ == "__main__":
    stubs = stub_files(load_assignment())
    there = {f"{PACKAGE}/{f.name}": f.read_bytes() for f in (PROJECT / PACKAGE).glob("*.py")}
    if sys.argv[1:] != ["--check"]:
        write_files(PROJECT, stubs)
    elif there != stubs:
        sys.exit("student_code/ is stale: run `python -m autograder.stubs`.")
