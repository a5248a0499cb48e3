"""A student's code, quoted beside what was found in it."""

import ast
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.assignment.solutions import statements_used_by
from autograder.submissions.sources import Source
from scenelab.assignment import Assignment, Task
from scenelab.workspace.work import PACKAGE

MAX_LINES, MAX_LINE = 600, 400  # that one excerpt shows, and the characters of each
_PLACE = re.compile(r"\bat (\S+\.py), line (\d{1,6})")
_AROUND = 4  # lines each side of a place that no statement of the task holds
_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)


class Excerpt(NamedTuple):
    path: str
    source: Source
    shown: Collection[int]
    marked: Collection[int] = ()

    def _stretches(self) -> Iterable[list[int]]:
        numbers = sorted(n for n in self.shown if n in self.source.lines)[:MAX_LINES]
        for _, stretch in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
            yield [number for _, number in stretch]

    def rows(self) -> Iterable[tuple[int, Markup]]:
        """Each line's number, and its text as highlighted HTML."""
        for stretch in self._stretches():
            text = "".join(f"{self.source.lines[number][:MAX_LINE]}\n" for number in stretch)
            lines = highlight(text, _LEXER, _FORMATTER).split("\n")
            yield from zip(stretch, map(Markup, lines), strict=False)

    @property
    def is_cut(self) -> bool:
        return len(self.shown) > MAX_LINES

    def as_text(self) -> str:
        lines = (f"{self.source.lines[n][:MAX_LINE]}\n" for s in self._stretches() for n in s)
        return f"# {self.path}\n{''.join(lines)}".rstrip()


class StudentSources:
    def __init__(self, code: Mapping[str, bytes], assignment: Assignment) -> None:
        self._assignment = assignment
        self.files = {path: Source(code[path]) for path in sorted(code) if path.endswith(".py")}

    def whole(self, path: str) -> Excerpt:
        return Excerpt(path, self.files[path], self.files[path].lines)

    def of_task(self, task: Task, messages: Iterable[str] = ()) -> list[Excerpt]:
        """Its functions with their helpers. The lines that the messages name are marked."""
        places = [(path, int(line)) for text in messages for path, line in _PLACE.findall(text)]
        home = self._home_of(task)
        excerpts = []
        for path in dict.fromkeys([home, *(path for path, _ in places)]):
            if source := self.files.get(path):
                marked = {line for place, line in places if place == path}
                shown = self._lines_of(task, source) if path == home else set()
                for line in marked - shown:
                    shown |= source.lines.keys() & range(line - _AROUND, line + _AROUND + 1)
                excerpts.append(Excerpt(path, source, shown, marked))
        return [excerpt for excerpt in excerpts if excerpt.shown]

    def _home_of(self, task: Task) -> str:
        usual = (f"{PACKAGE}.py", f"{PACKAGE}/{task.module}.py")
        for path in (path for path in (*usual, *self.files) if path in self.files):
            if any(map(_header(task).match, self.files[path].lines.values())):
                return path
        return ""

    def _lines_of(self, task: Task, source: Source) -> set[int]:
        lines: set[int] = set()
        with suppress(RecursionError):
            others = self._assignment.task_of_function
            for node in statements_used_by(source.tree, task.functions, others):
                if not isinstance(node, ast.Import | ast.ImportFrom):
                    lines |= source.own_lines(node)
        for part in source.parts():  # a function with a syntax error is not in the tree
            if part and part.start not in lines and _header(task).match(source.lines[part.start]):
                lines.update(part)
        return lines


def _header(task: Task) -> re.Pattern[str]:
    return re.compile(rf"(def|class) ({'|'.join(task.functions)})\b")
