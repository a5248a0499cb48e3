"""Run check files with pytest, and collect one outcome a check."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pytest

from scenelab.checks.faults import CheckFailed, StudentFault
from scenelab.checks.pictures import ImageWriter
from scenelab.checks.roles import METHOD, role_of
from scenelab.checks.student import Student
from scenelab.errors import ScenelabError
from scenelab.tasks import TASKS, Task

PUBLIC_CHECKS = Path(__file__).parent
ACCURACY_FIXTURE = "exam"  # a check that asks for it measures accuracy on hidden data
_UNUSED_PLUGINS = (
    *("cacheprovider", "debugging", "faulthandler", "logging", "terminal"),
    *("threadexception", "unraisableexception"),
)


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


def check_files(folder: Path, tasks: Iterable[Task]) -> list[Path]:
    return [folder / f"test_{task.id}.py" for task in tasks]


def random_numbers(*keys: object) -> np.random.Generator:
    """A generator that follows from the keys, and from whose output they cannot be recovered."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(repr(keys).encode()).digest()))


class _Plugin:
    def __init__(self, student: Student, seed: str, scratch: Path) -> None:
        self._student, self._seed, self._scratch = student, seed, scratch
        self.outcomes: dict[pytest.Item, Outcome] = {}
        self.problems: list[str] = []

    @pytest.fixture
    def student(self) -> Student:
        return self._student

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> np.random.Generator:
        """The same numbers for everyone in public checks; in hidden ones, the course's own."""
        is_public = request.path.parent == PUBLIC_CHECKS
        return random_numbers("" if is_public else self._seed, request.path.name, request.node.name)

    @pytest.fixture
    def save_images(self) -> ImageWriter:
        return ImageWriter(Path(tempfile.mkdtemp(dir=self._scratch)))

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
                item.path.parent == PUBLIC_CHECKS,
                ACCURACY_FIXTURE in item.fixturenames,
                role_of(item.function),
            )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        outcome = self.outcomes[item]
        if TASKS[outcome.task].needs_torch and find_spec("torch") is None:
            raise ScenelabError("This task needs PyTorch; `scenelab doctor` says how to get it.")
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
            else:
                outcome.status = "not_graded"
                if not isinstance(error, ScenelabError):
                    outcome.message = f"The check itself broke: {type(error).__name__}: {error}"
            call.excinfo = None  # spares pytest from formatting a traceback that nobody reads


def run_checks(
    files: Sequence[Path],
    student: Student,
    *,
    seed: str = "",
    plugins: Sequence[object] = (),
    scratch: Path | None = None,
) -> list[Outcome]:
    """Run the checks, deaf to every pytest setting, plugin and conftest.py around."""
    options = ["-c", os.devnull, "--noconftest", "--disable-plugin-autoload", "--assert=plain"]
    options += ["--import-mode=importlib", "--capture=no", f"--rootdir={PUBLIC_CHECKS.parents[1]}"]
    options += [f"--confcutdir={PUBLIC_CHECKS.parents[1]}"]  # or pytest lists every folder above
    options += [word for name in _UNUSED_PLUGINS for word in ("-p", f"no:{name}")]
    environment = mock.patch.dict(os.environ, PYTEST_ADDOPTS="", PYTEST_PLUGINS="")
    with tempfile.TemporaryDirectory(dir=scratch) as folder, environment:
        plugin = _Plugin(student, seed, Path(folder))
        code = pytest.main([*options, *map(str, files)], plugins=[plugin, *plugins])
    if code == pytest.ExitCode.INTERRUPTED and not plugin.problems:
        raise KeyboardInterrupt
    if code != pytest.ExitCode.OK:
        raise ScenelabError("\n".join([f"The checks could not run: {code!r}", *plugin.problems]))
    return list(plugin.outcomes.values())
