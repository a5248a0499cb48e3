"""A course's nbgrader configuration, and what it names: folders, gradebook and late plugin."""

import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from scenelab.errors import ScenelabError

# nbgrader is imported on first use, since that takes a second.


def load_config(root: Path) -> Any:
    """As nbgrader's own commands would read it in this folder."""
    from nbgrader.apps.baseapp import NbGrader

    if str(root) not in sys.path:  # for plugins that lie beside the configuration
        sys.path.append(str(root))
    app = NbGrader()
    with chdir(root):
        app.load_config_file()
    return app.config


def course_directory(root: Path, config: Any) -> Any:
    from nbgrader.coursedir import CourseDirectory

    with chdir(root):  # which is the course's root, unless the configuration names one
        directory = CourseDirectory(config=config)
        directory.root = str(Path(directory.root).absolute())
    return directory


def step_folder(directory: Any, step: str, student: str, assignment: str) -> Path:
    """The step is source, release, submitted, autograded or feedback."""
    name = getattr(directory, f"{step}_directory")
    return Path(directory.format_path(name, student, assignment))


@contextmanager
def open_gradebook(directory: Any) -> Iterator[Any]:
    from nbgrader.api import Gradebook
    from sqlalchemy.exc import DBAPIError

    from autograder.nbgrader import history, tables

    history.install()
    try:
        with Gradebook(directory.db_url, directory.course_id or "default_course") as gradebook:
            tables.TABLES.create_all(gradebook.engine)
            yield gradebook
    except DBAPIError as error:
        name = directory.db_url.removeprefix("sqlite:///").rpartition("@")[2]  # without a password
        raise ScenelabError(f"Cannot use the gradebook {name}: {error.orig}") from error


def late_plugin(config: Any) -> Any:
    from nbgrader.preprocessors import AssignLatePenalties

    preprocessor = AssignLatePenalties(config=config)
    preprocessor.init_plugin()
    return preprocessor.plugin_inst
