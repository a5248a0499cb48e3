"""Nothing that a release ships does a student's task for them."""

import ast
import copy
import inspect
import pkgutil
from contextlib import nullcontext, suppress
from importlib import import_module
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

import scenelab
from autograder import reference
from autograder.files import STUDENT_SIDE
from scenelab.checking.probes import plain
from scenelab.checking.student import LocalStudent
from scenelab.workspace.files import write_files
from tests.helpers import need_library
from tests.shipped import REFERENCE, SHIPPED, STUBS, TASKS, public_outcomes

# What a release gives students to build on. Nothing else in it may do a task's work.
BUILDING_BLOCKS = (
    *("scenelab.sift.dsift", "scenelab.descriptors.sift_grid", "scenelab.words.kmeans"),
    *("scenelab.descriptors.sample_descriptors", "scenelab.words.nearest_words"),
    *("scenelab.words.closest_words", "scenelab.mixture.soft_sums"),
    *("scenelab.distances.chi_squared", "scenelab.distances.sum_of_minima"),
)
# These start programs, write files or download, so they are compared as text only.
NOT_CALLED = (
    "__main__",
    "cli",
    "doctor",
    "first_need",
    "kernels",
    "warm_up",
    "workspace",
    *("checking.conditions", "checking.meter", "checking.runner", "checking.importing"),
    "experiments",
    "lesson",
    *("checkpoints", "models.file"),
    "networks",
    "hand_in",
)
SMALLEST_PIECE = 8  # names, constants and operations; less is idiom
IDIOMS = {  # of NumPy and scikit-learn, used there for something else
    "multiview.py": "model.fit(train, labels).predict(test).tolist()",
    "test_deep_features.py": "rows / np.linalg.norm(rows, axis=1, keepdims=True)",
    "fisher.py": "[dsift(image, step, size, fast=True) for size in SIZES]",  # a building block
    "plugs.py": "mask[top:top + OBJECT_SIDE, left:left + OBJECT_SIDE]",
}


def shipped_functions():
    found = {}
    for module in pkgutil.walk_packages(scenelab.__path__, "scenelab."):
        if not module.name.removeprefix("scenelab.").startswith(NOT_CALLED):
            for name, value in vars(import_module(module.name)).items():
                if inspect.isfunction(value) and value.__module__ == module.name:
                    found[f"{module.name}.{name}"] = value
    return {
        name: function
        for name, function in found.items()
        # One that takes `code` runs the student's own.
        if name not in BUILDING_BLOCKS and "code" not in inspect.signature(function).parameters
    }


def failed_functions(folder, task, replaced):
    student = LocalStudent(folder, SHIPPED)
    own = {name: getattr(reference, name) for name in SHIPPED.task_of_function}
    student._code = SimpleNamespace(folder=folder, **own | replaced)
    outcomes = public_outcomes(folder, task, student)
    return {o.function for o in outcomes if o.role == "method" and o.status != "passed"}


def outline(value):
    return [outline(part) for part in value] if isinstance(value, tuple) else np.shape(plain(value))


def detached(value):
    return value.detach() if hasattr(value, "detach") else value


def stand_ins(folder, task, candidates):
    """The candidates that pass a function's method checks in its place.

    Only those that answer the checks' first call in the right shape are tried on them all.
    """
    suspects = {}

    def screening(name):
        def call(*args, **kwargs):
            given = (
                copy.deepcopy((list(map(detached, args)), kwargs)) if name not in suspects else None
            )
            result = getattr(reference, name)(*args, **kwargs)
            for label, candidate in candidates.items() if given else ():
                suspects.setdefault(name, [])
                with suppress(Exception):
                    inspect.signature(candidate).bind(*args, **kwargs)
                    own_args, own_kwargs = copy.deepcopy(given)
                    if outline(candidate(*own_args, **own_kwargs)) == outline(result):
                        suspects[name].append(label)
            return result

        return call

    # Screening calls every candidate, and some of those are forbidden in the task.
    with mock.patch("scenelab.checking.student.refusing_forbidden_calls", lambda *_: nullcontext()):
        assert not failed_functions(folder, task, {n: screening(n) for n in task.functions})
    assert suspects.keys() == set(task.functions)
    pairs = ((name, label) for name, labels in suspects.items() for label in labels)
    return [
        (n, label)
        for n, label in pairs
        if n not in failed_functions(folder, task, {n: candidates[label]})
    ]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.slow
def test_no_shipped_function_can_stand_in_for_a_tasks(tmp_path, monkeypatch):
    need_library("torch")
    write_files(tmp_path, STUBS)
    monkeypatch.chdir(tmp_path)

    def planted(true, guessed, costs):
        return sum(costs[t] for t, g in zip(true, guessed, strict=True) if t == g) / sum(
            map(costs.get, true)
        )

    candidates = shipped_functions() | {"planted": planted}
    found = [pair for task in TASKS.values() for pair in stand_ins(tmp_path, task, candidates)]
    assert len(candidates) > 300 and found == [("weighted_accuracy", "planted")]


def pieces(source, lines=None):
    """Each expression of some size, with its variables numbered in place of their names."""
    found = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.expr) and (lines is None or node.lineno in lines):
            copied = copy.deepcopy(node)
            parts = [part for part in ast.walk(copied) if isinstance(part, ast.expr)]
            if len(parts) >= SMALLEST_PIECE:
                numbers = {}
                called = {part.func for part in parts if isinstance(part, ast.Call)}
                for name in (p for p in parts if isinstance(p, ast.Name) and p not in called):
                    name.id = numbers.setdefault(name.id, f"v{len(numbers)}")
                found[ast.unparse(copied)] = ast.unparse(node)
    return found


def test_no_shipped_code_is_a_solution_under_other_names():
    secret = {}
    for module in SHIPPED.reference.values():
        secret |= pieces(module.text, {line for block in module.solutions for line in block})
    assert secret.keys() & pieces("self.backbone(x.flatten(0, 1)).view(n, -1)").keys()
    files = (file for package in STUDENT_SIDE for file in package.rglob("*.py"))
    shared = [
        (f.name, text)
        for f in files
        for key, text in pieces(f.read_text()).items()
        if key in secret
    ]
    assert [
        (file, text) for file, text in shared if text.strip("()") not in IDIOMS.get(file, "")
    ] == []


def test_each_building_block_exists_and_is_documented():
    manual = (REFERENCE.parents[1] / "docs/grading.md").read_text()
    for module, _, name in (block.rpartition(".") for block in BUILDING_BLOCKS):
        assert callable(getattr(import_module(module), name)) and f"`{name}`" in manual
