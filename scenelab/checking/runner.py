"""Run check files with pytest, and collect one outcome a check."""

import hashlib
import os
import tempfile
import traceback
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import pytest

from scenelab.assignment import Task
from scenelab.checking.faults import MAX_TEXT, CheckFailed, StudentFault
from scenelab.checking.importing import importing_from
from scenelab.checking.pictures import ImageWriter
from scenelab.checking.roles import METHOD, role_of
from scenelab.checking.student import Student
from scenelab.errors import ScenelabError

ACCURACY_FIXTURE = "exam"  # a check that asks for it measures accuracy on hidden data
NEEDS_TORCH = "This task needs PyTorch; `scenelab doctor` says how to get it."
_UNUSED_PLUGINS = (
    *("cacheprovider", "debugging", "faulthandler", "logging", "terminal"),
    *("threadexception", "unraisableexception"),
)


class Suite(NamedTuple):
    """A folder with one file of checks for each task."""

    package: str  # the name under which they import each other
    folder: Path
    is_public: bool = True


@dataclass
class Outcome:
    task: str
    title: str
    is_public: bool
    measures_accuracy: bool
    role: str = METHOD
    status: str = "passed"  # or "failed", "not_graded", or a StudentFault's
    message: str = ""
    accuracy: float | None = None
    function: str = ""  # that failed
    defined_at: str = ""
    raised_at: str = ""
    error: BaseException | None = None  # the code's own, where it ran in this process

    @property
    def cause(self) -> str:
        """Equal for failures that are certainly one."""
        return self.raised_at or self.message


def check_file(task_id: str) -> str:
    return f"test_{task_id}.py"


def random_numbers(*keys: object) -> np.random.Generator:
    """A generator that follows from the keys, and from whose output they cannot be recovered."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(repr(keys).encode()).digest()))


class _Plugin:
    def __init__(self, suites: Sequence[Suite], student: Student, seed: str, scratch: Path) -> None:
        self._suites = {suite.folder: suite for suite in suites}
        self._student, self._seed, self._scratch = student, seed, scratch
        self.outcomes: dict[pytest.Item, Outcome] = {}
        self.problems: list[str] = []

    @pytest.fixture
    def student(self) -> Student:
        return self._student

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> np.random.Generator:
        """The same numbers for everyone in public checks; in hidden ones, the course's own."""
        is_public = self._suites[request.path.parent].is_public
        return random_numbers("" if is_public else self._seed, request.path.name, request.node.name)

    @pytest.fixture
    def save_images(self) -> ImageWriter:
        return ImageWriter(Path(tempfile.mkdtemp(dir=self._scratch)))

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(self, module_path: Path, parent: Any) -> pytest.Module:
        name = f"{self._suites[module_path.parent].package}.{module_path.stem}"

        class CheckFile(pytest.Module):
            def _getobj(self) -> ModuleType:  # pytest would name the module after its path
                try:
                    return import_module(name)
                except Exception as error:
                    raise self.CollectError(_how_it_broke(module_path, error)) from error

        return CheckFile.from_parent(parent, path=module_path)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.problems.append(report.longreprtext)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        # Hidden data comes last: code that has seen it is never quoted in feedback.
        # In a task the method comes first, so that a loop on an edge case cannot use up its time.
        tasks = list(dict.fromkeys(item.path.name for item in items))
        items.sort(key=lambda item: role_of(item.function) != METHOD)
        items.sort(
            key=lambda item: (ACCURACY_FIXTURE in item.fixturenames, tasks.index(item.path.name))
        )
        for item in items:
            title = item.originalname.removeprefix("test_").replace("_", " ")
            if hasattr(item, "callspec"):
                title += f" ({item.callspec.id})"
            task_id = item.path.stem.removeprefix("test_")
            self.outcomes[item] = Outcome(
                task_id,
                title,
                self._suites[item.path.parent].is_public,
                ACCURACY_FIXTURE in item.fixturenames,
                role_of(item.function),
            )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        outcome = self.outcomes[item]
        if self._student.assignment.tasks[outcome.task].needs_torch and find_spec("torch") is None:
            raise ScenelabError(NEEDS_TORCH)
        self._student.begin(outcome.task, hidden_data=outcome.measures_accuracy)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> None:
        outcome = self.outcomes[item]
        outcome.accuracy = dict(item.user_properties).get("accuracy")  # type: ignore[assignment]
        if call.when == "call":
            outcome.function = self._student.function
        if call.excinfo is not None:
            outcome.defined_at = self._student.definition_of(outcome.function)
            error = call.excinfo.value
            outcome.message = str(error)
            if isinstance(error, StudentFault):
                outcome.status, outcome.raised_at = error.status, error.place
                outcome.error = error.__cause__ if error.status == "error" else None
            elif isinstance(error, CheckFailed):
                outcome.status = "failed"
            elif isinstance(error, AssertionError | pytest.fail.Exception) and call.when == "call":
                outcome.status, outcome.message = "failed", _failed_assertion(error, outcome, item)
            else:
                outcome.status = "not_graded"
                if not isinstance(error, ScenelabError):
                    outcome.message = _how_it_broke(item.path, error)
            call.excinfo = None  # spares pytest from formatting a traceback that nobody reads


def _failed_assertion(error: BaseException, outcome: Outcome, item: pytest.Item) -> str:
    """For a plain `assert`. Only a public check's line is quoted, and no value of hidden data."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line or "" for frame in frames if frame.filename == str(item.path)]
    line, text = lines[-1] if lines else "", str(error).strip()
    # Otherwise it is from a library, such as numpy.testing, which prints the values.
    is_authors_text = line.startswith(("assert ", "pytest.fail"))
    has_message = bool(text) and not text.startswith("assert ")
    if has_message and (is_authors_text or not outcome.measures_accuracy):
        return text[:MAX_TEXT]
    if outcome.is_public and line:
        return f"This does not hold: {line}"
    return f"Your result is not what the check {outcome.title!r} expects."


def _how_it_broke(file: Path, error: BaseException) -> str:
    return f"The check {file.parent.name}/{file.name} itself broke: {type(error).__name__}: {error}"


def fetch_torch() -> None:
    """Where run.py made the environment, importing it installs it."""
    if find_spec("torch") is None:
        with suppress(ImportError):
            import torch  # noqa: F401


def run_checks(
    suites: Sequence[Suite],
    tasks: Sequence[Task],
    student: Student,
    *,
    seed: str = "",
    plugins: Sequence[object] = (),
    scratch: Path | None = None,
) -> list[Outcome]:
    """Run the tasks' checks, deaf to every pytest setting, plugin and conftest.py around."""
    files = [suite.folder / check_file(task.id) for suite in suites for task in tasks]
    if missing := next((file for file in files if not file.is_file()), None):
        raise ScenelabError(f"The checks lack the file {missing.parent.name}/{missing.name}.")
    with ExitStack() as stack:
        for suite in suites:
            stack.enter_context(importing_from(suite.package, suite.folder))
        stack.enter_context(mock.patch.dict(os.environ, PYTEST_ADDOPTS="", PYTEST_PLUGINS=""))
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=scratch))
        plugin = _Plugin(suites, student, seed, Path(folder))
        code = pytest.main([*_options(suites), *map(str, files)], plugins=[plugin, *plugins])
    if code == pytest.ExitCode.INTERRUPTED and not plugin.problems:
        raise KeyboardInterrupt
    if code not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        raise ScenelabError("\n".join(plugin.problems) or f"The checks could not run: {code!r}")
    return list(plugin.outcomes.values())


def _options(suites: Sequence[Suite]) -> list[str]:
    root = os.path.commonpath([suite.folder for suite in suites])
    return [
        *("-c", os.devnull, "--noconftest", "--disable-plugin-autoload", "--assert=plain"),
        *("--import-mode=importlib", "--capture=no", f"--rootdir={root}"),
        f"--confcutdir={root}",  # or pytest lists every folder above
        *(word for name in _UNUSED_PLUGINS for word in ("-p", f"no:{name}")),
    ]
