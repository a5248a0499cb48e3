import numpy as np
from numpy.random import Generator

from autograder import reference
from autograder.grading.exam import Exam
from autograder.hidden.scene_exam import SceneExam
from scenelab.checking.expect import expect
from scenelab.checking.student import Student
from scenelab.checks.test_kernel_svm import classify, kernel


def test_random_histograms(student: Student, rng: Generator) -> None:
    a, b = (rng.dirichlet(np.ones(40), 9) for _ in range(2))
    for kind in ("rbf", "chi2", "intersection"):
        for other, sigma in ((b, 0.35), (a, 2.0)):
            expected = reference.kernel_matrix(a, other, kind, sigma)
            expect(
                np.allclose(kernel(student, a, other, kind, sigma), expected, atol=2e-3),
                f"For random histograms and sigma={sigma}, your {kind} kernel is off.",
                "Row i belongs to a[i] and column j to b[j], even when both have as many rows.",
            )


def test_one_machine_per_class(student: Student, rng: Generator) -> None:
    kinds = rng.permutation(np.arange(120) % 6)
    train, test = np.eye(6)[kinds] + rng.normal(0, 0.7, (120, 6)), rng.normal(0, 0.9, (200, 6))
    known, asked = (reference.kernel_matrix(rows, train, "rbf", 1.5) for rows in (train, test))
    labels = [f"place {'n' * kind}" for kind in kinds]
    expected = reference.kernel_svm_classify(known, labels, asked, 1.0)
    expect(
        np.mean(classify(student, known, labels, asked, 1.0) == expected) > 0.96,
        "On overlapping classes, your labels are not those of one-vs-all SVMs on this kernel.",
    )


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    data, (train, test) = exam.small, map(np.square, SceneExam(exam).bags())
    inputs = [reference.kernel_matrix(rows, train, "intersection") for rows in (train, test)]
    exam.record(data.accuracy(classify(student, inputs[0], data.train_labels, inputs[1])))
