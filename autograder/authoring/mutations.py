"""Small mistakes in the reference solutions, each made by a rule.

The rules are those of mutmut and cosmic-ray for operators, constants, conditions and calls, and
the slips that are typical of array and training code.
"""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.assignment.full import FullAssignment
from autograder.assignment.solutions import Definition
from scenelab.assignment import Task

_OPERATORS: dict[type, type] = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult},
    **{ast.FloorDiv: ast.Mult, ast.Pow: ast.Mult, ast.MatMult: ast.Mult},
    **{ast.And: ast.Or, ast.Or: ast.And, ast.Eq: ast.NotEq, ast.Is: ast.IsNot},
    **{ast.Lt: ast.LtE, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.LtE: ast.Lt},
}
_PAIRS = (
    *(("min", "max"), ("argmin", "argmax"), ("minimum", "maximum"), ("amin", "amax")),
    *(("mean", "sum"), ("cos", "sin"), ("train", "eval"), ("ones", "zeros"), ("repeat", "tile")),
    *(("hstack", "vstack"), ("std", "var"), ("no_grad", "enable_grad"), ("argsort", "sort")),
    *(("kept", "held"), ("train", "test"), ("rows", "columns"), ("row", "column"), ("top", "left")),
    *(("true_labels", "predicted_labels"), ("train_labels", "test_labels"), ("r", "b"), ("a", "b")),
    *(("train_image_feats", "test_image_feats"), ("train_kernel", "test_kernel"), ("s1", "s2")),
    *(("train_feats", "test_feats"), ("head_epochs", "fine_epochs"), ("means", "variances")),
    *(("query_labels", "gallery_labels"), ("queries", "gallery"), ("first", "second")),
    ("decision_function", "predict"),
)
_STEPS = {"sqrt", "abs", "sign", "exp", "normalize", "minimum", "maximum", "max", "augment"}
_METHOD_STEPS = {"to", "eval", "astype", "permute", "ravel", "mean", "sum", "cumsum"}


@dataclass(frozen=True)
class Mutant:
    task: Task
    name: str  # says what was changed, and stays the same while that line does
    source: str  # of the task's whole module


def mutants_of(assignment: FullAssignment, task: Task) -> list[Mutant]:
    """Of the task's functions, and of the helpers that they call."""
    module = assignment.solution_of(task)
    tree, lines = module.tree, {line for block in module.solutions for line in block}
    statements = module.used_by(task.functions, stop_at=assignment.task_of_function)
    found, seen = {ast.unparse(tree): ""}, Counter[str]()
    for function in (node for node in statements if isinstance(node, Definition)):
        names = {n.id for n in ast.walk(function) if isinstance(n, ast.Name)}
        for parent, node in _nodes(function):
            for new in _changes(node, names) if getattr(node, "lineno", 0) in lines else ():
                context = parent if isinstance(node, ast.Constant | ast.Name) else node
                if (changed := _replaced(tree, parent, node, new)) not in found:
                    name = _name(context, parent, node, new)
                    seen[name] += 1
                    found[changed] = f"{name} ({seen[name]})" if seen[name] > 1 else name
    return [Mutant(task, name, changed) for changed, name in found.items() if name]


def _nodes(parent: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Every node with its parent, in the source's order, but for annotations and messages."""
    notes = getattr(parent, "annotation", None), getattr(parent, "returns", None)
    for node in ast.iter_child_nodes(parent):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if node not in notes and not is_docstring and not isinstance(node, ast.Raise):
            yield parent, node
            yield from _nodes(node)


def _replaced(shown: ast.AST, parent: ast.AST, old: ast.AST, new: ast.AST) -> str:
    """The source of `shown`, with `new` in the place of `old`."""
    for field, value in ast.iter_fields(parent):
        if value is old or (isinstance(value, list) and old in value):
            items = value if isinstance(value, list) else None
            setattr(
                parent, field, [new if item is old else item for item in items] if items else new
            )
            text = ast.unparse(new if shown is old else shown)
            setattr(parent, field, value)
            return text
    raise ValueError("The node is not a child of its parent.")


def _name(context: ast.AST, parent: ast.AST, old: ast.AST, new: ast.AST) -> str:
    """The change, with a little of what stands around it."""
    before, after = (
        text.partition("\n")[0]
        for text in (ast.unparse(context), _replaced(context, parent, old, new))
    )
    start = next(
        (i for i, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]),
        min(len(before), len(after)),
    )
    start = max(0, start - 20)
    return f"{before[start : start + 50]} -> {after[start : start + 50]}".replace("'", "`")


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _partners(name: str) -> list[str]:
    return [pair[pair[0] == name] for pair in _PAIRS if name in pair]


def _changes(node: ast.AST, names: set[str]) -> Iterator[ast.AST]:
    match node:
        case ast.Expr() | ast.AugAssign():  # a dropped statement
            yield ast.Pass()
        case ast.Assign(targets=[ast.Name(id=name)]) if f"id='{name}'" in ast.dump(node.value):
            yield ast.Pass()
        case ast.If() | ast.IfExp():
            yield from (_with(node, test=ast.Constant(value)) for value in (True, False))
        case ast.BinOp() | ast.BoolOp() if type(node.op) in _OPERATORS:
            yield _with(node, op=_OPERATORS[type(node.op)]())
        case ast.Compare(ops=[operator]) if type(operator) in _OPERATORS:
            yield _with(node, ops=[_OPERATORS[type(operator)]()])
        case ast.UnaryOp():  # a sign
            yield node.operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):  # off by one, or a swapped axis
            yield ast.Constant(1 - value if value in (0, 1) else value + 1)
        case ast.Constant(value=float(value)):
            yield ast.Constant(value + 1)
        case ast.Name(ctx=ast.Load()):  # the wrong one of two alike
            yield from (
                ast.Name(other) for other in _partners(node.id) if other in names | {"min", "max"}
            )
        case ast.Attribute(attr="T"):
            yield node.value
        case ast.Attribute():
            yield from (
                _with(node, attr=other) for other in _partners(node.attr) if other != "test"
            )
        case ast.Slice():
            yield from (_with(node, **{end: None}) for end in node._fields if getattr(node, end))
        case ast.Subscript(slice=ast.Name() as index, ctx=ast.Load()):  # mismatched labels
            yield _with(node, slice=ast.Slice(upper=ast.Call(ast.Name("len"), [index], [])))
        case ast.Call():
            yield from _changes_of_call(node)


def _changes_of_call(call: ast.Call) -> Iterator[ast.AST]:
    for dropped in call.keywords:
        yield _with(call, keywords=[keyword for keyword in call.keywords if keyword is not dropped])
    if len(call.args) > 1:
        yield _with(call, args=call.args[:-1])
        yield _with(call, args=[call.args[1], call.args[0], *call.args[2:]])
    name = ast.unparse(call.func).rpartition(".")[2]
    if name in _STEPS and call.args:  # a forgotten step
        yield call.args[0]
    elif name in _METHOD_STEPS and isinstance(call.func, ast.Attribute):
        yield call.func.value
