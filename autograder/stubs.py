"""Generate student_code/ from the reference: ``python -m autograder.stubs [--check]``."""

import ast
import re
import sys
import warnings
from functools import cache, lru_cache
from pathlib import Path

from autograder.files import PROJECT, REFERENCE
from scenelab.tasks import TASK_OF_FUNCTION
from scenelab.workspace.work import PACKAGE

SOLUTION = re.compile(
    r"^\n?( *)### BEGIN SOLUTION\n.*?^ *### END SOLUTION\n", flags=re.MULTILINE | re.DOTALL
)


def strip_solutions(source: str) -> str:
    """Make each solution in a function raise NotImplementedError, and drop those outside one."""
    definitions = [
        n for n in ast.parse(source).body if isinstance(n, ast.FunctionDef | ast.ClassDef)
    ]

    def stub(block: re.Match[str]) -> str:
        indent = block[1]
        if not indent:
            return ""
        line = source.count("\n", 0, block.end())
        name = [node.name for node in definitions if node.lineno <= line][-1]
        message = f"{TASK_OF_FUNCTION[name].id}: write {name}"
        gap = "" if source.endswith(('"""\n', ")\n"), 0, block.start()) else "\n"  # after imports
        return f'{gap}{indent}# YOUR CODE HERE\n{indent}raise NotImplementedError("{message}")\n'

    stripped = SOLUTION.sub(stub, source).replace("  # noqa: F401", "")
    if "SOLUTION" in stripped:
        raise ValueError("A solution marker has no partner, so a solution could leak.")
    return re.sub(r"\n{4,}", "\n\n\n", stripped)


@cache
def stub_files() -> dict[str, str]:
    sources = sorted(REFERENCE.glob("*.py"))
    return {path.name: strip_solutions(path.read_text(encoding="utf-8")) for path in sources}


def missing_stub_lines(name: str, content: bytes) -> list[str]:
    """The lines of a stub that raise NotImplementedError, and that this version of it lacks."""
    lines = re.findall(r"raise NotImplementedError\(.*", stub_files().get(name, ""))
    return [line for line in lines if line.encode() not in content]


def is_stub(name: str, content: bytes) -> bool:
    """Whether a file of student_code is still the stub, apart from docstrings and layout."""
    try:
        return name in stub_files() and _statements(content) == _statements(
            stub_files()[name].encode()
        )
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return False


@lru_cache(maxsize=64)
def _statements(source: bytes) -> str:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.dump(tree)


def is_untouched(folder: Path, module: str) -> bool:
    """Whether all the code behind a module's functions is still the stubs, byte for byte."""
    files = {
        folder / PACKAGE / name: stub_files()[name] for name in ("__init__.py", f"{module}.py")
    }
    return not any(
        (folder / other).exists() for other in (f"{PACKAGE}.py", f"{PACKAGE}/{module}")
    ) and all(
        file.is_file()
        and file.stat().st_size == len(stub.encode())
        and file.read_bytes() == stub.encode()
        for file, stub in files.items()
    )


def write_stubs(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in stub_files().items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    target = PROJECT / "student_code"
    if sys.argv[1:] != ["--check"]:
        write_stubs(target)
    elif {p.name: p.read_text(encoding="utf-8") for p in target.glob("*.py")} != stub_files():
        sys.exit("student_code/ is stale: run `python -m autograder.stubs`.")
