"""A module of the reference: its definitions, and which of its lines are solutions."""

import ast
import re
from collections.abc import Iterable
from importlib.util import decode_source
from pathlib import Path

from scenelab.errors import ScenelabError

_MARKER = re.compile(r"\s*#+\s*(BEGIN|END)[\s_-]+SOLUTION", re.IGNORECASE)

Definition = ast.FunctionDef | ast.ClassDef


class SolutionModule:
    """Lines are numbered from 1, as `ast` numbers them."""

    def __init__(self, file: Path, source: bytes) -> None:
        self.file = file
        self.tree = parse_python(file, source)
        self.text = decode_source(source).rstrip("\n") + "\n"
        self.lines = dict(enumerate(self.text.split("\n")[:-1], 1))
        self.definitions = {n.name: n for n in self.tree.body if isinstance(n, Definition)}
        self.solutions = self._between_markers()

    def _between_markers(self) -> list[range]:
        """The lines of each solution, with its two markers."""
        blocks, start = [], None
        for number, line in self.lines.items():
            if not (marker := _MARKER.match(line)):
                continue
            if (marker[1].upper() == "BEGIN") != (start is None):
                raise self._unpaired(start or number)
            if start is None:
                start = number
            else:
                blocks.append(range(start, number + 1))
                start = None
        if start is not None:
            raise self._unpaired(start)
        return blocks

    def _unpaired(self, line: int) -> ScenelabError:
        return ScenelabError(
            f"{self.file}, line {line}: this marker has no partner, so a solution could leak."
        )

    def is_solution(self, line: int) -> bool:
        return any(line in block for block in self.solutions)

    def solutions_in(self, node: ast.stmt) -> list[range]:
        """Those inside a definition. A closing marker may follow its last line."""
        return [block for block in self.solutions if block.start in lines_of(node)]

    def used_by(self, names: Iterable[str], *, stop_at: Iterable[str] = ()) -> list[ast.stmt]:
        return statements_used_by(self.tree, names, stop_at)

    def without_markers(self, node: ast.stmt) -> str:
        lines = (self.lines[number] for number in lines_of(node))
        return "\n".join(line for line in lines if not _MARKER.match(line))


def statements_used_by(
    module: ast.Module, names: Iterable[str], stop_at: Iterable[str]
) -> list[ast.stmt]:
    """The module's statements that define these names, and all that those use in turn."""
    wanted, stop_at = set(names), set(stop_at) - set(names)
    bound = [(node, names_bound(node)) for node in module.body]
    while True:
        found = [node for node, own in bound if own & wanted]
        used = {name for node in found for name in names_used(node)} - stop_at
        if used <= wanted:
            return found
        wanted |= used


def parse_python(file: Path, source: bytes) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError) as error:
        raise ScenelabError(f"{file} is not valid Python: {error}") from error


def lines_of(node: ast.stmt) -> range:
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    return range(first, (node.end_lineno or first) + 1)


def names_used(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def names_bound(node: ast.AST) -> set[str]:
    """What a statement at the top of a module defines."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.alias(name=name, asname=other_name):
            return {other_name or name.partition(".")[0]}
        case ast.Name(id=name, ctx=ast.Store()):
            return {name}
    return {name for child in ast.iter_child_nodes(node) for name in names_bound(child)}
