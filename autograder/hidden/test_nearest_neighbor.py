from collections import Counter

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from autograder.grading.exam import Exam
from autograder.hidden.scene_exam import SceneExam
from scenelab.checking.expect import as_labels, expect
from scenelab.checking.roles import edge
from scenelab.checking.student import Student
from scenelab.checks.test_nearest_neighbor import classify


def expect_votes(
    student: Student, train: np.ndarray, labels: list[str], test: np.ndarray, metric: str, k: int
) -> None:
    """Accept any label that ties for the vote, and either side of a near tie in distance."""
    answers = classify(student, train, labels, test, metric, k)
    wrong = 0
    for answer, distances in zip(answers, cdist(test, train, metric), strict=True):
        ranking = np.argsort(distances)
        if k < len(train) and distances[ranking[k]] < 1.001 * distances[ranking[k - 1]] + 1e-5:
            continue
        tally = Counter(labels[i] for i in ranking[:k])
        wrong += tally[answer] < max(tally.values())
    expect(
        not wrong,
        f"With metric={metric!r} and k={k}, on {len(train)} random training rows of "
        f"{len(set(labels))} classes, {wrong} of your {len(test)} labels did not win the vote.",
        "Check the distance, that features are used as they come, and that exactly k rows vote.",
    )


def random_labels(rng: Generator, count: int, classes: int) -> list[str]:
    return [f"kind {'x' * (i % 4)}{i}" for i in rng.integers(classes, size=count)]


def test_exact_on_random_points(student: Student, rng: Generator) -> None:
    scales = rng.uniform(0.3, 3, 9)
    for metric in ("euclidean", "cityblock", "cosine"):
        for rows, queries, k in ((61, 40, 1), (40, 40, 1), (70, 45, 5)):
            train, test = (rng.normal(0.5, 1, (n, 9)) * scales for n in (rows, queries))
            expect_votes(
                student, train, random_labels(rng, rows, 23 if k == 1 else 2), test, metric, k
            )


@edge
def test_even_k_and_k_of_all_rows(student: Student, rng: Generator) -> None:
    train, test = rng.normal(size=(26, 3)), rng.normal(size=(60, 3))
    labels = random_labels(rng, 26, 3)
    for k in (2, 4, 25, 26):
        expect_votes(student, train, labels, test, "euclidean", k)


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    data, (train, test) = exam.small, SceneExam(exam).bags()
    result = student.nearest_neighbor_classify(
        train, data.train_labels, test, metric="cityblock", k=5
    )
    exam.record(data.accuracy(as_labels(result, len(test), data.train_labels)))
