"""A generated class in which some students have copied, and have tried to hide it."""

import ast
import random
from collections import Counter
from contextlib import suppress
from itertools import pairwise

from autograder.assignment.full import FullAssignment
from autograder.assignment.solutions import names_bound, names_used
from autograder.authoring.catalogue import Entry, entries, solution_files
from autograder.release.stubs import stub_files

Code = dict[str, bytes]


def class_with_copies(
    assignment: FullAssignment, count: int, copies: int, seed: int = 0
) -> tuple[list[Code], set[tuple[int, int]]]:
    """Each student's code, and the pairs in which the second copied the first.

    The others take each task from its catalogue of valid solutions, so any two of them have some
    tasks word for word in common. No two have all.
    """
    rng, paths = random.Random(seed), stub_files(assignment)
    choices = [
        [entry for entry in entries(assignment, [task], "valid") if _is_one_task(assignment, entry)]
        for task in assignment.tasks.values()
    ]
    students: dict[tuple[str, ...], Code] = {}
    while len(students) < count - copies:
        chosen = [rng.choice(own) for own in choices]
        with suppress(ValueError):  # two entries change the same line
            files = solution_files(assignment, *chosen)
            students[tuple(e.name for e in chosen)] = {path: files[path] for path in paths}
    code = list(students.values())
    sources = rng.sample(range(len(code)), copies)
    code += [disguised(code[source], set(assignment.task_of_function), rng) for source in sources]
    return code, set(zip(sources, range(count - copies, count), strict=True))


def _is_one_task(assignment: FullAssignment, entry: Entry) -> bool:
    """One that also replaces another task would make two students the same after all."""
    others = assignment.task_of_function.keys() - set(entry.task.functions)
    return not any(f"def {name}(" in entry.append for name in others)


def disguised(code: Code, keep: set[str], rng: random.Random) -> Code:
    """With other names, order, comments and layout, and with a statement more in each function."""
    return {
        path: source if path.endswith("__init__.py") else _disguised_module(source, keep, rng)
        for path, source in code.items()
    }


def _disguised_module(source: bytes, keep: set[str], rng: random.Random) -> bytes:
    tree = ast.parse(source)
    _rename(tree, keep, rng)
    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
        if ast.get_docstring(function):
            function.body[0] = ast.Expr(ast.Constant("All my own work."))
        _swap_independent_steps(function.body)
        if isinstance(last := function.body[-1], ast.Return) and last.value:
            function.body[-1:] = ast.parse(f"out = {ast.unparse(last.value)}\nreturn out").body
    counts = Counter(name for node in tree.body for name in names_bound(node))
    places = [
        place
        for place, node in enumerate(tree.body)
        if isinstance(node, ast.FunctionDef) and counts[node.name] == 1
    ]
    moved = [tree.body[place] for place in rng.sample(places, len(places))]
    for place, node in zip(places, moved, strict=True):
        tree.body[place] = node
    lines = ast.unparse(tree).splitlines()
    return "".join(f"{line}{'  # a step' * (rng.random() < 0.2)}\n" for line in lines).encode()


def _rename(tree: ast.Module, keep: set[str], rng: random.Random) -> None:
    nodes = list(ast.walk(tree))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    own |= {node.asname for node in nodes if isinstance(node, ast.alias) and node.asname}
    new = {name: f"v{rng.randrange(10**6)}" for name in sorted(own - keep)}
    for node in nodes:
        for field in ("id", "arg", "name", "asname"):
            is_foreign = isinstance(node, ast.keyword | ast.alias) and field != "asname"
            if (name := getattr(node, field, None)) in new and not is_foreign:
                setattr(node, field, new[name])


def _swap_independent_steps(body: list[ast.stmt]) -> None:
    for i, j in pairwise(range(len(body))):
        a, b = body[i], body[j]
        are_steps = isinstance(a, ast.Assign) and isinstance(b, ast.Assign)
        if are_steps and not (names_bound(a) & names_used(b) or names_bound(b) & names_used(a)):
            body[i], body[j] = b, a
