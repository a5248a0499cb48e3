"""Releasing and collecting this assignment, through whichever exchange is configured."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from nbgrader.exchange import ExchangeFactory
from nbgrader.exchange.default import Exchange as FolderExchange

from autograder.course.layout import EXCHANGE, Course
from autograder.nbgrader.wrapping import course_of, is_about_us, wrap
from scenelab.errors import ScenelabError

Action = Callable[[Course, Any, Callable[[], Any]], Any]


def install() -> None:
    actions: dict[str, Action | None] = dict.fromkeys(
        ("List", "FetchAssignment", "FetchFeedback", "Submit")
    )
    actions |= {"ReleaseAssignment": _release, "Collect": _collect, "ReleaseFeedback": _feedback}
    for name, action in actions.items():
        wrap(ExchangeFactory, name, partial(_make, action))


def _make(action: Action | None, stock: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    exchange = stock(*args, **kwargs)
    if course := course_of(exchange):
        if _has_no_folder(exchange):
            exchange.root = str(course.root / EXCHANGE)
        if action:
            wrap(exchange, "start", partial(_start, action, course, exchange))
    return exchange


def _has_no_folder(exchange: Any) -> bool:
    """nbgrader's own exchange, in a default place that nobody has made."""
    default = FolderExchange.root.default_value
    return (
        isinstance(exchange, FolderExchange)
        and exchange.root == default
        and not Path(default).exists()
    )


def _start(action: Action, course: Course, exchange: Any, start: Callable[[], Any]) -> Any:
    try:
        return action(course, exchange, start) if is_about_us(course) else start()
    except ScenelabError as error:
        exchange.fail(str(error))


def _release(course: Course, _: Any, start: Callable[[], Any]) -> Any:
    from autograder.course.standings import current_scheme

    current_scheme(course)  # raises if the settings have changed since generating
    return start()


def _collect(course: Course, exchange: Any, start: Callable[[], Any]) -> Any:
    from autograder.course.format_1 import upgrade_records

    with course.gradebook() as gradebook:
        upgrade_records(course, gradebook)
    if isinstance(exchange, FolderExchange):
        exchange.do_copy = partial(_copy_plain_files, exchange)
    return start()


def _copy_plain_files(exchange: Any, source: str, target: str, log: Any = None) -> None:
    """nbgrader would follow a student's symbolic link with the instructor's rights."""
    by_name = shutil.ignore_patterns(*exchange.coursedir.ignore)

    def left_out(folder: str, names: list[str]) -> set[str]:
        paths = [Path(folder, name) for name in names]
        odd = [p for p in paths if p.is_symlink() or not (p.is_file() or p.is_dir())]
        for path in odd:
            exchange.log.warning("Not collected, since it is a link or a device: %s", path)
        return by_name(folder, names) | {path.name for path in odd}

    if not left_out(str(Path(source).parent), [Path(source).name]):
        shutil.copytree(source, target, symlinks=True, ignore=left_out)


def _feedback(course: Course, exchange: Any, start: Callable[[], Any]) -> Any:
    from autograder.nbgrader.feedback import release_finished

    return release_finished(course, exchange, start)
