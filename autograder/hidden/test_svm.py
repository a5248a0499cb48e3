from itertools import groupby

import numpy as np
from numpy.random import Generator

from autograder.exam import Exam
from scenelab.checks.expect import expect
from scenelab.checks.student import Student
from scenelab.checks.test_svm import classify, clusters, expect_separates


def test_many_classes(student: Student, rng: Generator) -> None:
    names = [f"place {'n' * (i % 5)}{i}" for i in rng.permutation(19)]
    expect_separates(student, rng, names, "Is the number of classes hard-coded?")


def test_test_rows_are_independent(student: Student, rng: Generator) -> None:
    train, labels = clusters(rng, ["p", "q", "r"], 30)
    queries, truth = clusters(rng, ["p", "q", "r"], 20)
    for name, count in (("q", 20), ("r", 1)):
        alike = queries[np.array(truth) == name][:count]
        expect(
            (classify(student, train, labels, alike) == name).all(),
            "Test rows that all belong to one class were not all given that class.",
            "Is anything fitted to the test rows, or scaled by their mean or spread?",
        )


def test_learns_which_features_matter(student: Student, rng: Generator) -> None:
    # Two long parallel clouds, shifted along their length: their means point the wrong way.
    def clouds(count: int) -> tuple[np.ndarray, list[str]]:
        side = rng.permutation(np.arange(count) % 2 * 2 - 1)
        along = rng.uniform(-1, 1, count) + 0.3 * side
        across = 0.2 * side + rng.normal(0, 0.02, count)
        points = np.column_stack([along + across, along - across])
        return points, ["north" if s > 0 else "south" for s in side]

    (train, labels), (queries, truth) = clouds(400), clouds(150)
    expect(
        np.mean(classify(student, train, labels, queries) == truth) > 0.93,
        "A straight line separates two long, parallel clouds, but many of your labels are wrong.",
        "Is this an SVM, and is C large enough for it to fit the training data?",
    )


def test_one_linear_machine_per_class(student: Student, rng: Generator) -> None:
    # No line cuts a middle class off from the rest, so one-vs-all must miss several of these.
    places = np.repeat(np.linspace(-1.5, 1.5, 11), 30)
    labels = [f"at {place:.1f}" for place in places]
    train = np.column_stack([places, np.zeros_like(places)]) + rng.normal(0, 0.02, (330, 2))
    line = np.column_stack([np.linspace(-1.5, 1.5, 201), np.zeros(201)])
    answers = classify(student, train, labels, line)
    runs = [name for name, _ in groupby(answers)]
    expect(
        len(runs) == len(set(runs)) and np.sum(answers[::20] == labels[::30]) < 10,
        "On classes in a row, your labels are ones that one-vs-all linear SVMs cannot give.",
        "SVC is non-linear by default, and compares classes in pairs when given many at once.",
    )


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    data, (train, test) = exam.small, exam.bags()
    exam.record(data.accuracy(classify(student, train, data.train_labels, test)))
