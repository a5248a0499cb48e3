import numpy as np
from numpy.random import Generator

from autograder import reference
from autograder.grading.exam import Exam
from autograder.hidden.scene_exam import SceneExam
from scenelab.checking.expect import as_parts, expect
from scenelab.checking.roles import or_else_with
from scenelab.checking.student import Student
from scenelab.checks.test_svm_from_scratch import classify, expect_descends, loss, slopes


def random_problem(rng: Generator) -> tuple[np.ndarray, float, np.ndarray, np.ndarray, float]:
    feats, signs = rng.normal(size=(30, 5)), rng.choice([-1.0, 1.0], 30)
    return rng.normal(size=5), rng.normal(), feats, signs, rng.uniform(0.1, 0.5)


def test_loss_on_random_rows(student: Student, rng: Generator) -> None:
    given = random_problem(rng)
    expect(
        np.isclose(loss(student, *given), reference.hinge_loss(*given), atol=1e-3),
        "For 30 random rows, your loss is off.",
    )


def test_gradient_on_random_rows(student: Student, rng: Generator) -> None:
    given = random_problem(rng)
    expect(
        np.allclose(
            slopes(student, *given), np.hstack(reference.hinge_gradient(*given)), atol=1e-3
        ),
        "For 30 random rows, your slopes are off.",
    )


@or_else_with("parts")
def test_descends_on_random_rows(student: Student, rng: Generator) -> None:
    if student.concessions:
        return expect_descends(student)
    given = *random_problem(rng)[2:], 6, 1.5
    got = np.hstack(as_parts(student.train_svm(*given), (5,), ()))
    return expect(np.allclose(got, np.hstack(reference.train_svm(*given)), atol=1e-3), "It is off.")


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    data, (train, test) = exam.small, SceneExam(exam).bags()
    exam.record(data.accuracy(classify(student, train, data.train_labels, test)))
