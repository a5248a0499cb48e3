"""The one function that a course's nbgrader_config.py calls, by this module's name."""

import os
import shutil
import sysconfig
from typing import Any

from autograder.nbgrader import converters, exchange, exporting, times

_NEVER_COPIED = (".venv", "*.egg-info", "submission.zip")


def configure(c: Any) -> None:
    """Make nbgrader's own commands do the right thing for this assignment, and leave others alone.

    It replaces no setting, so a hub's exchange and a course's plugins stay as they are.
    """
    if not shutil.which("alembic"):  # which nbgrader runs, even where no environment is activated
        os.environ["PATH"] += os.pathsep + sysconfig.get_path("scripts")
    for part in (converters, exchange, exporting, times):
        part.install()
    c.CourseDirectory.ignore.extend(_NEVER_COPIED)
