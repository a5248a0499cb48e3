"""Tell which tasks an edit touches, so that only those are graded or verified again."""

import ast
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from autograder.assignment.content import CHECKS, HIDDEN, REFERENCE
from autograder.assignment.full import FullAssignment
from autograder.assignment.solutions import SolutionModule, names_bound, parse_python
from autograder.files import digest
from scenelab.assignment import Task
from scenelab.checking.importing import PUBLIC_PACKAGE

HIDDEN_PACKAGE, REFERENCE_PACKAGE = "autograder.hidden", "autograder.reference"
_FOLDERS = {PUBLIC_PACKAGE: CHECKS, HIDDEN_PACKAGE: HIDDEN, REFERENCE_PACKAGE: REFERENCE}


def grading_version(assignment: FullAssignment, task: Task) -> str:
    """Changes with all that can change the task's points: its checks, its marks and its limits."""
    limits = assignment.settings.limits
    return digest(
        checks_version(assignment, task),
        task.points,
        limits.model_dump(exclude={"accuracy_seconds"}),
        limits.accuracy_seconds.get(task.id, task.seconds),
        *accuracy_rules(assignment, task),
    )


def accuracy_rules(assignment: FullAssignment, task: Task) -> tuple[object, ...]:
    if not task.accuracy_share:
        return ()
    mark = assignment.pass_mark(task)
    rules = assignment.data_for(task), mark and mark.model_dump()
    contest = task.extra_points, task.leaderboard
    return (*rules, contest) if any(contest) else rules  # other tasks' stored versions stand


def checks_version(assignment: FullAssignment, task: Task) -> str:
    """Of the task's checks and all that they use. Comments and docstrings do not count."""
    declared = task.functions, task.module, task.accuracy_share, task.forbidden, task.needs_torch
    return digest(*declared, _sources(assignment).used_by_checks_of(task))


def solution_version(assignment: FullAssignment, task: Task) -> str:
    return digest(_sources(assignment).reference_code(task.functions))


@lru_cache(maxsize=4)
def _sources(assignment: FullAssignment) -> _Sources:
    return _Sources(assignment)


class _Sources:
    """The content's Python files, and which of them import which."""

    def __init__(self, assignment: FullAssignment) -> None:
        self._assignment = assignment
        paths = [path for path in assignment.content if path.startswith(tuple(_FOLDERS.values()))]
        self._python = {path for path in paths if path.endswith(".py")}
        # No import tells which check reads a file of data, so each counts for every task.
        self._data = [
            (path, digest(assignment.content[path]))
            for path in paths
            if path not in self._python and not _is_guide(path)
        ]
        self._files: dict[str, _File] = {}
        self._modules: dict[str, SolutionModule] = {}
        self._code: dict[str, list[str]] = {}  # by function, since many tasks use the same ones

    def _file(self, path: str) -> _File:
        if path not in self._files:
            tree = parse_python(self._assignment.file(path), self._assignment.content[path])
            self._files[path] = _File(path, blank_docstrings(tree))
        return self._files[path]

    def _solutions(self, path: str) -> SolutionModule:
        if path not in self._modules:
            module = SolutionModule(self._assignment.file(path), self._assignment.content[path])
            blank_docstrings(module.tree)
            self._modules[path] = module
        return self._modules[path]

    def _reached_from(self, paths: Iterable[str]) -> list[str]:
        reached: set[str] = set()
        new = self._python.intersection(paths)
        while new:
            reached |= new
            new = {p for path in new for p in self._file(path).imports} & self._python - reached
        return sorted(reached)

    def used_by_checks_of(self, task: Task) -> list[object]:
        own = [f"{folder}/test_{task.id}.py" for folder in (CHECKS, HIDDEN)]
        files = {path: self._file(path) for path in self._reached_from(own)}
        words = {word for file in files.values() for word in file.words}
        code = [
            (path, text)
            for path, file in files.items()
            for name, text in file.statements
            # Another task's file lends its helpers, and a check only where that is named.
            if path in own or not name.startswith("test_") or name in words
        ]
        functions = set(self._assignment.task_of_function)
        if not any(file.uses_whole_reference for file in files.values()):
            functions &= {name for file in files.values() for name in file.from_reference}
        return [code, self.reference_code(functions), self._data]

    def reference_code(self, functions: Collection[str]) -> list[str]:
        """The statements that these functions of the reference run."""
        for function in set(functions) - self._code.keys():
            self._code[function] = self._code_of(function)
        return [text for function in sorted(functions) for text in self._code[function]]

    def _code_of(self, function: str) -> list[str]:
        path = f"{REFERENCE}/{self._assignment.task_of_function[function].module}.py"
        if path not in self._python:
            return []
        module = self._solutions(path)
        effects = [node for node in module.tree.body if not names_bound(node)]
        part = _File(path, ast.Module([*module.used_by([function]), *effects], []))
        imported = (self._file(other) for other in self._reached_from(part.imports))
        return [text for file in (part, *imported) for _, text in file.statements]


def _is_guide(path: str) -> bool:
    return path.startswith(f"{REFERENCE}/") and path.endswith(".toml")


class _File:
    def __init__(self, path: str, tree: ast.Module) -> None:
        nodes = list(ast.walk(tree))
        imported = [name for node in nodes for name in _imported_by(node, path)]
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        self.statements = [(getattr(n, "name", ""), ast.unparse(n)) for n in tree.body]
        self.imports = {name + end for name in imported for end in (".py", "/__init__.py")}
        self.words = {name.rpartition("/")[2] for name in imported} | {a.attr for a in attributes}

        uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == REFERENCE]
        plain_uses = [attribute for attribute in attributes if attribute.value in uses]
        self.from_reference = {attribute.attr for attribute in plain_uses}
        self.from_reference |= {name.removeprefix(f"{REFERENCE}/") for name in imported}
        is_renamed = REFERENCE in imported and not uses and not path.startswith(REFERENCE)
        self.uses_whole_reference = len(plain_uses) < len(uses) or is_renamed


def _imported_by(node: ast.AST, path: str) -> Iterator[str]:
    """What an import may name, as paths in the content without an ending."""
    if isinstance(node, ast.Import):
        yield from (_as_path(alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        package = path.split("/")[: -node.level] if node.level else []
        module = ".".join([*package, *filter(None, [node.module])])
        names = [f"{module}.{alias.name}" for alias in node.names]
        yield from map(_as_path, names if module == REFERENCE_PACKAGE else [module, *names])


def _as_path(module: str) -> str:
    for package, folder in _FOLDERS.items():
        module = module.replace(package, folder, 1)
    return module.replace(".", "/")


def blank_docstrings(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return tree
