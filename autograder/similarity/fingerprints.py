"""Code as a set of fingerprints, which renaming, reordering and comments leave as it is.

A fingerprint is the shape of one expression or statement. Every name that a student chose is
blanked, and a library's is spelt out, however it was imported. Each expression is also taken
with its variables replaced by what they hold and its numbers blanked, which records how the
steps are joined.
"""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

from autograder.assignment.solutions import Definition, names_bound, names_used
from autograder.submissions.sources import Source

_SMALLEST = 4  # nodes in a shape; smaller ones say nothing
_NOT_BEHAVIOUR = {"annotation", "returns", "type_comment", "type_params", "ctx", "kind", "simple"}
_CHOSEN_NAMES = {"name", "arg", "names"}
_UNORDERED = {"keywords", "body", "orelse"}
_BLOCKS = (ast.FunctionDef, ast.ClassDef, ast.For, ast.While, ast.If, ast.With, ast.Try)


class Shape(NamedTuple):
    digest: bytes
    size: int


_BLANK, _NOTHING = Shape(b"name", 1), Shape(b"", 0)


@dataclass
class Piece:
    """A definition, or another statement at the top of a file."""

    path: str
    source: Source
    node: ast.stmt
    lines: dict[bytes, set[int]] = field(default_factory=lambda: defaultdict(set))  # of each print


def pieces_of(code: Mapping[str, bytes], entry_points: Collection[str]) -> list[Piece]:
    """Without dead code, which could be there to blur a likeness."""
    sources = {path: Source(content) for path, content in code.items() if path.endswith(".py")}
    own_modules = {part.removesuffix(".py") for path in sources for part in path.split("/")}
    modules = {path: _Names(source.tree, own_modules) for path, source in sources.items()}
    used = set(entry_points).union(*(names.used for names in modules.values()))
    pieces = []
    for path, source in sources.items():
        constants: dict[str, Shape] = {}
        for node in _live_statements(source.tree, used):
            with suppress(RecursionError, ValueError):  # absurd nesting, or an absurd number
                piece = Piece(path, source, node)
                values = dict(constants) if isinstance(node, Definition) else constants
                for known in (None, values):
                    _Walker(piece, modules[path], used, known).shape(node)
                pieces.append(piece)
    return pieces


def _live_statements(tree: ast.Module, used: set[str]) -> list[ast.stmt]:
    """The definitions come last. One is dead if it is never used, or is replaced later."""
    steps = [node for node in tree.body if not isinstance(node, Definition)]
    used_at_import = {name for node in steps for name in names_used(node)}
    definitions = [node for node in tree.body if isinstance(node, Definition)]
    last = {node.name: node for node in definitions if node.name in used}
    return steps + [n for n in definitions if last.get(n.name) is n or n.name in used_at_import]


def fingerprints(pieces: Iterable[Piece]) -> set[bytes]:
    return {fingerprint for piece in pieces for fingerprint in piece.lines}


class _Names:
    """Which names of a module are a library's, and which the student chose."""

    def __init__(self, tree: ast.Module, own_modules: set[str]) -> None:
        self.imported: dict[str, str] = {}
        self.chosen: set[str] = set()
        self.used: set[str] = set()
        self.own_objects = {"self"}  # whose attributes the student named too
        for node in ast.walk(tree):
            match node:
                case ast.Import(names=aliases):
                    self._add_imports(aliases, "", own_modules)
                case ast.ImportFrom(module=module, names=aliases, level=level):
                    self._add_imports(aliases, f"{'.' * level}{module}.", own_modules | {""})
                case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                    self.chosen.add(name)
                case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    self.chosen.add(name)
                case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
                    self.used.add(name)

    def _add_imports(self, aliases: list[ast.alias], prefix: str, own_modules: set[str]) -> None:
        for alias in aliases:
            (name,) = names_bound(alias)
            origin = prefix + (alias.name if alias.asname else name)
            if origin.partition(".")[0] in own_modules:
                self.chosen.add(name)
                self.own_objects.add(name)
            else:
                self.imported[name] = origin.rpartition(".")[2]


class _Walker:
    def __init__(
        self, piece: Piece, names: _Names, used: set[str], values: dict[str, Shape] | None
    ) -> None:
        """With `values`, it puts in each variable's place what was last assigned to it."""
        self._piece, self._names, self._used = piece, names, used
        self._follows_values, self._values = values is not None, {} if values is None else values

    def shape(self, node: ast.AST) -> Shape:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Assert():
                return _NOTHING
            case ast.Expr(value=ast.Constant() | ast.Call(func=ast.Name(id="print"))):
                return _NOTHING
            case ast.Constant(value=str() as word) if word.isidentifier():  # an option
                return Shape(word.encode(), 1)
            case ast.Constant(value=str()) | ast.JoinedStr():  # a message
                return Shape(b"text", 1)
            case ast.Constant(value=int() | float()) if (
                self._follows_values
            ):  # or one change would spread
                return Shape(b"number", 1)
            case ast.Name(id=name):
                return self._named(name)
            case ast.Attribute(value=owner, attr=name) if self._is_library(owner):
                return Shape(name.encode(), 1)
            case ast.Attribute(value=ast.Name(id=owner)) if owner in self._names.own_objects:
                return _BLANK
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                return self._assigned(name, value)
            case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)):
                for target, value in zip(names, values, strict=False):
                    self.shape(ast.copy_location(ast.Assign([target], value), node))
                return _NOTHING
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                return self._assigned(name, value)
        shape = self._from_parts(node)
        counts = shape.size >= _SMALLEST and (self._follows_values or isinstance(node, ast.expr))
        if counts and isinstance(node, ast.stmt | ast.expr):
            last = node.lineno if isinstance(node, _BLOCKS) else node.end_lineno or node.lineno
            self._piece.lines[shape.digest].update(range(node.lineno, last + 1))
        return shape

    def _named(self, name: str) -> Shape:
        if name in self._names.imported:
            return Shape(self._names.imported[name].encode(), 1)
        if name in self._names.chosen:
            return self._values.get(name, _BLANK)
        return Shape(name.encode(), 1)

    def _assigned(self, name: str, value: ast.expr) -> Shape:
        """Naming a value is no step in itself."""
        if name in self._used:
            shape = self.shape(value)
            if self._follows_values:
                self._values[name] = shape
        return _NOTHING

    def _is_library(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
        return isinstance(node, ast.Name) and node.id in self._names.imported

    def _from_parts(self, node: ast.AST) -> Shape:
        digest, size = blake2b(type(node).__name__.encode(), digest_size=8), 1
        for name, value in ast.iter_fields(node):
            is_chosen = name in _CHOSEN_NAMES and not isinstance(node, ast.keyword)
            if name in _NOT_BEHAVIOUR or is_chosen:
                continue
            parts = [
                self.shape(part) if isinstance(part, ast.AST) else Shape(ascii(part).encode(), 0)
                for part in (value if isinstance(value, list) else [value])
            ]
            for part in sorted(parts) if name in _UNORDERED else parts:
                digest.update(part.digest)
                size += part.size
        return Shape(digest.digest(), min(size, _SMALLEST))
