from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from scenelab.checking import probes
from scenelab.checking.expect import (
    as_array,
    as_labels,
    expect,
    expect_close,
    expect_inputs_unchanged,
    likely_cause,
)
from scenelab.checking.roles import edge, form, or_else_with
from scenelab.checking.student import Student
from scenelab.checks.test_svm import clusters, expect_c_matters, expect_labels

with_any_solver = or_else_with("a small C")  # which steadies stochastic gradient descent


def classify(
    student: Student,
    train: np.ndarray,
    labels: Sequence[str],
    test: np.ndarray,
    weights: Mapping[str, float],
) -> np.ndarray:
    is_steadied = student.concessions and student.probe(
        probes.takes, "cost_sensitive_classify", "C"
    )
    options = {"C": 0.01} if is_steadied else {}
    result = student.cost_sensitive_classify(train, labels, test, weights, **options)
    return as_labels(result, len(test), labels)


def expect_heaviest_wins(
    student: Student, counts: dict[str, int], weights: dict[str, float]
) -> None:
    """On identical rows, only the classes' total weights can decide."""
    labels = [name for name, count in counts.items() for _ in range(count)]
    rows = np.full((len(labels), 4), 0.5)
    got = classify(student, rows, labels, rows[:2], weights).tolist()[0]
    heaviest = max(counts, key=lambda name: counts[name] * weights[name])
    hint = "Use each given weight once, for its own class; do not work them out from the counts."
    if got == max(counts, key=lambda name: counts[name]):
        hint = "That is the commonest class. Are the class weights passed on to the model?"
    expect(
        got == heaviest,
        f"Identical rows have the labels {counts}, with the weights {weights}. In all, "
        f"{heaviest!r} weighs most; you predicted {got!r}.",
        hint,
    )


def test_weighted_accuracy(student: Student) -> None:
    true, predicted, weights = list("aaabb"), list("aabbc"), {"c": 2.0, "b": 5.0, "a": 1.0}
    got = as_array(student.weighted_accuracy(true, predicted, weights), ())
    suspects = {
        "The weights are not used.": 3 / 5,
        "An object weighs what its true class does, not its predicted one.": 7 / 14,
        "Divide by the weight of all the objects, not by their number.": 7 / 5,
        "Weigh each object, not each class's accuracy.": (2 / 3 + 2.5) / 6,
    }
    given = f"The truth is {true}, the prediction {predicted}, and the weights {weights}."
    expect_close(got, 7 / 13, given, likely_cause(got, suspects))


def test_separates_clusters(student: Student, rng: Generator) -> None:
    weights = {"plug": 1.0, "cable": 2.0, "socket": 1.5}
    (train, labels), (test, truth) = (clusters(rng, list(weights), each) for each in (30, 4))
    expect_labels(classify(student, train, labels, test, weights), truth)


@with_any_solver
def test_weights_decide_a_doubt(student: Student) -> None:
    counts = {"usual": 40, "rare": 10, "other": 10}
    for heavy in ("rare", "other"):
        expect_heaviest_wins(student, counts, dict.fromkeys(counts, 1.0) | {heavy: 10.0})


@with_any_solver
def test_uses_the_weights_as_given(student: Student) -> None:
    counts = {"m": 60, "z": 10, "a": 20}
    for z, a in ((1.0, 1.0), (3.0, 1.5), (15.0, 1.0), (2.0, 8.0)):
        expect_heaviest_wins(student, counts, {"z": z, "m": 1.0, "a": a})


@edge
@with_any_solver
def test_two_classes(student: Student) -> None:
    expect_heaviest_wins(student, {"common": 40, "rare": 10}, {"rare": 10.0, "common": 1.0})


@edge
def test_uses_c(student: Student, rng: Generator) -> None:
    if student.probe(probes.takes, "cost_sensitive_classify", "C"):
        equal = dict.fromkeys("abc", 1.0)
        expect_c_matters(lambda *data, C: student.cost_sensitive_classify(*data, equal, C=C), rng)


@form
def test_leaves_its_inputs_unchanged(student: Student, rng: Generator) -> None:
    train, labels = clusters(rng, ["a", "b"], 10)
    weights = {"a": 1.0, "b": 3.0}
    expect_inputs_unchanged(student, "cost_sensitive_classify", train, labels, train + 0.1, weights)
