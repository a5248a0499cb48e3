"""Step in around nbgrader's commands, where it has no setting for doing so.

Its preprocessors see one readable notebook at a time, after the student's code has been
overwritten with the stubs. So whole converters are wrapped, and whichever exchange is configured.
"""

import fnmatch
import functools
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.exchange import ExchangeFactory
from nbgrader.exchange.default import Exchange as FolderExchange

from scenelab.errors import DataError, ScenelabError

CONVERTERS = {
    "generate_assignment": GenerateAssignment,
    "autograde": Autograde,
    "generate_feedback": GenerateFeedback,
}
EXCHANGES = {  # with the name of each in nbgrader's ExchangeFactory
    "release_assignment": "ReleaseAssignment",
    "collect": "Collect",
    "release_feedback": "ReleaseFeedback",
    "list": "List",
    "fetch_assignment": "FetchAssignment",
    "fetch_feedback": "FetchFeedback",
    "submit": "Submit",
}
OWN_EXCHANGE = "exchange"  # the course's folder that serves as one, where nbgrader is given none

ChangeOfCells = Callable[[list[Any], str], list[Any]]  # which is told whose notebook it is


@dataclass
class Command:
    """One of nbgrader's commands, about to run."""

    name: str
    _runner: Any  # its converter, or its exchange
    _stock: Callable[[], Any]

    def __post_init__(self) -> None:
        runner = self._runner
        self.config, self.coursedir, self.log = runner.config, runner.coursedir, runner.log
        self.root = Path(self.coursedir.root)
        self.assignment: str = self.coursedir.assignment_id  # which may be a pattern
        self.is_forced: bool = getattr(runner, "force", False)
        self.is_on_every_notebook: bool = self.coursedir.notebook_id == "*"
        self.uses_folder_exchange = isinstance(runner, FolderExchange)

    def chosen_among(self, students: Iterable[str]) -> list[str]:
        excluded = self.coursedir.student_id_exclude.split(",")
        matching = fnmatch.filter(students, self.coursedir.student_id or "*")
        return [student for student in matching if student not in excluded]

    def run(self, *, leaving_out: Sequence[str] = (), ignoring: Sequence[str] = ()) -> Any:
        """Let nbgrader do its own part, but not for these students or these files."""
        directory = self.coursedir
        before = directory.student_id_exclude, directory.ignore
        directory.student_id_exclude = ",".join(filter(None, [before[0], *leaving_out]))
        directory.ignore = [*before[1], *ignoring]
        try:
            return self._stock()
        finally:
            directory.student_id_exclude, directory.ignore = before

    def force(self) -> None:
        self._runner.force = True

    def change_cells(self, *, first: ChangeOfCells, last: ChangeOfCells | None = None) -> None:
        """Of each notebook that is converted, before and after nbgrader's own preprocessors."""
        after = [_preprocessor(last)] if last else []
        self._runner.preprocessors = [_preprocessor(first), *self._runner.preprocessors, *after]

    def copy_plain_files_only(self) -> None:
        """nbgrader would follow a student's symbolic link with the instructor's rights."""
        if self.uses_folder_exchange:
            self._runner.do_copy = self._copy_plain_files

    def _copy_plain_files(self, source: str, target: str, log: Any = None) -> None:
        by_name = shutil.ignore_patterns(*self.coursedir.ignore)

        def left_out(folder: str, names: list[str]) -> set[str]:
            paths = [Path(folder, name) for name in names]
            odd = [p for p in paths if p.is_symlink() or not (p.is_file() or p.is_dir())]
            for path in odd:
                self.log.warning("Not collected, since it is a link or a device: %s", path)
            return by_name(folder, names) | {path.name for path in odd}

        if not left_out(str(Path(source).parent), [Path(source).name]):
            shutil.copytree(source, target, symlinks=True, ignore=left_out)

    def generate_feedback(self) -> None:
        """Run that command too, for the same assignment and students."""
        try:
            GenerateFeedback(coursedir=self.coursedir, parent=self._runner).start()
        except NbGraderException as error:
            raise ScenelabError(str(error)) from error


Handler = Callable[[Command], Any]


def hand_commands_to(handler: Handler) -> None:
    """The handler does a command's work, or calls its `run`."""
    for name, converter in CONVERTERS.items():
        wrap(converter, "start", partial(_start_converter, handler, name))
    for name, maker in EXCHANGES.items():
        wrap(ExchangeFactory, maker, partial(_make_exchange, handler, name))


def wrap(owner: Any, name: str, around: Callable[..., Any]) -> None:
    """Calls become ``around(stock, ...)``. A configuration is often loaded twice, which is safe."""
    stock = getattr(getattr(owner, name), "stock", getattr(owner, name))

    @functools.wraps(stock)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return around(stock, *args, **kwargs)

    wrapper.stock = stock  # type: ignore[attr-defined]
    setattr(owner, name, wrapper)


def _preprocessor(change: ChangeOfCells) -> Callable[[Any, Any], tuple[Any, Any]]:
    def preprocess(notebook: Any, resources: Any) -> tuple[Any, Any]:
        notebook.cells = change(notebook.cells, resources["nbgrader"]["student"])
        return notebook, resources

    return preprocess


def _start_converter(
    handler: Handler, name: str, stock: Callable[..., None], converter: Any
) -> None:
    try:
        handler(Command(name, converter, partial(stock, converter)))
    except (ScenelabError, DataError, OSError) as error:
        converter.log.error("%s", error)
        raise NbGraderException(str(error)) from error


def _make_exchange(
    handler: Handler, name: str, stock: Callable[..., Any], *args: Any, **kwargs: Any
) -> Any:
    exchange = stock(*args, **kwargs)
    if exchange.coursedir is None:
        return exchange
    own = Path(exchange.coursedir.root, OWN_EXCHANGE)
    if _has_no_folder(exchange) and own.is_dir():
        exchange.root = str(own)

    def start(stock_start: Callable[[], Any]) -> Any:
        try:
            return handler(Command(name, exchange, stock_start))
        except (ScenelabError, DataError) as error:
            exchange.fail(str(error))

    wrap(exchange, "start", start)
    return exchange


def _has_no_folder(exchange: Any) -> bool:
    """nbgrader's own exchange, in a default place that nobody has made."""
    default = FolderExchange.root.default_value
    return (
        isinstance(exchange, FolderExchange)
        and exchange.root == default
        and not Path(default).exists()
    )
