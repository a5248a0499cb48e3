"""Make student_code/ from the reference."""

import ast
import re
import warnings
from functools import lru_cache

from autograder.assignment.full import FullAssignment
from autograder.assignment.solutions import Definition, SolutionModule, lines_of, names_bound
from autograder.assignment.versions import REFERENCE_PACKAGE, blank_docstrings
from autograder.release.supplied import supplied_functions
from scenelab.checking.faults import does_work
from scenelab.errors import ScenelabError
from scenelab.workspace.work import PACKAGE

_PACKAGE_FILE = '''\
"""The assignment's functions, in one module a notebook. There is nothing to edit in this file.

A module is imported only when one of its functions is wanted, so that a mistake in one module
leaves the others working.
"""

from importlib import import_module
from typing import Any

_MODULE_OF = {{
{table}}}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {{__name__!r}} has no attribute {{name!r}}")
    return getattr(import_module(f".{{_MODULE_OF[name]}}", __name__), name)
'''
_SUPPLIED_NOTE = "# Supplied by your course: there is nothing to write in this one."


@lru_cache(maxsize=4)
def stub_files(assignment: FullAssignment) -> dict[str, bytes]:
    """By their paths in a release. A helper module comes along if what is released imports it."""
    supplied = supplied_functions(assignment)
    functions = {
        name: task
        for name, task in assignment.task_of_function.items()
        if task.id in assignment.tasks or name in supplied
    }
    texts = {"__init__": package_file({name: task.module for name, task in functions.items()})}
    pending = {task.module for task in functions.values()}
    while pending:
        name = pending.pop()
        texts[name] = _stub(assignment, assignment.reference[name])
        imports = re.findall(r"^\s*from \.(.*)", texts[name], re.MULTILINE)
        pending |= (
            assignment.reference.keys() & re.findall(r"\w+", " ".join(imports))
        ) - texts.keys()
    return {f"{PACKAGE}/{name}.py": texts[name].encode() for name in sorted(texts)}


def package_file(module_of: dict[str, str]) -> str:
    table = "".join(f'    "{name}": "{module}",\n' for name, module in module_of.items())
    return _PACKAGE_FILE.format(table=table)


def _stub(assignment: FullAssignment, module: SolutionModule) -> str:
    if f"import {REFERENCE_PACKAGE}" in module.text or "from autograder" in module.text:
        raise ScenelabError(
            f"{module.file} imports autograder, which students do not have. "
            "Import another module of the reference like this: from .module import function"
        )
    lines, supplied = dict(module.lines), supplied_functions(assignment)
    for block in module.solutions:
        lines = {number: line for number, line in lines.items() if number not in block}
        if module.lines[block.start].startswith("#") and lines.get(block.start - 1) == "":
            del lines[block.start - 1]
    for node in module.used_by(supplied, stop_at=assignment.task_of_function):
        if module.is_solution(node.lineno):  # an import or a helper that a supplied function uses
            gap = "\n\n" if isinstance(node, Definition) else ""
            lines[node.lineno] = f"{gap}{module.without_markers(node)}{gap}"
    for name, node in module.definitions.items():
        task, blocks = assignment.task_of_function.get(name), module.solutions_in(node)
        if task is None and blocks:
            raise ScenelabError(f"{module.file}: {name} holds a solution, but no task lists it.")
        if task and task.id in assignment.tasks:
            if not blocks:
                raise ScenelabError(
                    f"{module.file}: students would get {name} as it is. Inside it, put its "
                    "solution between `### BEGIN SOLUTION` and `### END SOLUTION`."
                )
            # Beside the plain message, other code would count as the student's own.
            what = f"the rest of {name}" if _starts_with_given_code(module, node) else name
            for block in blocks:
                _leave_a_gap(lines, module, block, f"{task.id}: write {what}")
        elif task:
            lines = {number: line for number, line in lines.items() if number not in lines_of(node)}
            if name in supplied:
                lines[node.lineno] = f"{_SUPPLIED_NOTE}\n{module.without_markers(node)}"
    text = "\n".join(lines[number] for number in sorted(lines)).replace("  # noqa: F401", "")
    if "SOLUTION" in text:
        raise ScenelabError(
            f"{module.file} has a marker that is misspelled, or is not on a line of its own, "
            "so a solution could leak."
        )
    return re.sub(r"\n{4,}", "\n\n\n", text).strip("\n") + "\n"


def _starts_with_given_code(module: SolutionModule, definition: Definition) -> bool:
    functions = (node for node in ast.walk(definition) if isinstance(node, ast.FunctionDef))
    with_gaps = (function for function in functions if module.solutions_in(function))
    statements = (statement for function in with_gaps for statement in function.body)
    return any(does_work(each) and not module.is_solution(each.lineno) for each in statements)


def _leave_a_gap(lines: dict[int, str], module: SolutionModule, block: range, message: str) -> None:
    marker = module.lines[block.start]
    indent = marker.removesuffix(marker.lstrip())
    if lines.get(block.start - 1) == "" and lines.get(block.start - 2, "").endswith(('"""', ")")):
        del lines[block.start - 1]
    lines[block.start] = f'{indent}# YOUR CODE HERE\n{indent}raise NotImplementedError("{message}")'


def missing_stub_lines(stub: bytes, edited: bytes) -> list[str]:
    """The lines of a stub that raise NotImplementedError, and that the edited one lacks."""
    lines = re.findall(rb"raise NotImplementedError\(.*", stub)
    return [line.decode() for line in lines if line not in edited]


def is_stub(assignment: FullAssignment, name: str, content: bytes) -> bool:
    """Whether a file of student_code holds no work yet, even if it is from an earlier release."""
    if name not in assignment.module_files or (own := _definitions(content)) is None:
        return False
    if name == "__init__.py":
        return own.keys() <= {"__getattr__"} and b"from ." not in content
    given = _definitions(stub_files(assignment).get(f"{PACKAGE}/{name}", b"")) or {}
    return bool(own) and all(
        body == given.get(function) or _is_unwritten(body) for function, body in own.items()
    )


def _is_unwritten(body: str) -> bool:
    as_given = re.compile(r"""\s*($|['"]|def |import |from |super\(\)|raise NotImplementedError)""")
    return "NotImplementedError" in body and all(map(as_given.match, body.splitlines()))


@lru_cache(maxsize=64)
def _definitions(source: bytes) -> dict[str, str] | None:
    """The body of each function and class; None if that does not tell what would run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = blank_docstrings(ast.parse(source)).body
        nodes = [node for node in statements if isinstance(node, Definition)]
        bodies = {node.name: "\n".join(map(ast.unparse, node.body)) for node in nodes}
        others = {name for node in statements if node not in nodes for name in names_bound(node)}
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None
    return bodies if others.isdisjoint(["*", *bodies]) else None
