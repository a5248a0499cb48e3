"""A student's Python files, read but never run. They need not be valid."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from autograder.assignment.solutions import lines_of

MAX_SOURCE_KB = 200  # of a longer file, only the beginning is shown or compared


class Source:
    """Lines are numbered from 1, as `ast` numbers them."""

    def __init__(self, content: bytes) -> None:
        text = content[: MAX_SOURCE_KB * 1024].decode("utf-8-sig", "replace")
        self.lines = dict(enumerate(re.split(r"\r\n?|\n", text), 1))

    @cached_property
    def tree(self) -> ast.Module:
        """After a syntax error, the definitions that are valid by themselves."""
        body = self._parse(range(1, len(self.lines) + 1))
        if body is None:
            body = [node for part in self.parts() for node in self._parse(part) or ()]
        return ast.Module(body, [])

    def parts(self) -> Iterator[range]:
        """The file's lines, cut before each definition."""
        starts = [n for n, line in self.lines.items() if line.startswith(("def ", "class "))]
        return map(range, [1, *starts], [*starts, len(self.lines) + 1], strict=True)

    def own_lines(self, node: ast.stmt) -> set[int]:
        """A statement's lines without its docstrings, which come with the stubs."""
        lines = set(lines_of(node))
        for part in ast.walk(node):
            if isinstance(part, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(part):
                lines -= set(lines_of(part.body[0])) - {part.lineno}
        return lines

    def _parse(self, lines: range) -> list[ast.stmt] | None:
        text = "\n" * (lines.start - 1) + "\n".join(self.lines[number] for number in lines)
        with (
            suppress(SyntaxError, ValueError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            return ast.parse(text).body
        return None
