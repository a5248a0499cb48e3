from numpy.random import Generator

from autograder.grading.exam import Exam
from autograder.hidden.scene_exam import SceneExam
from scenelab.checking.student import Student
from scenelab.checks.test_svm import classify, expect_separates


def test_other_clusters(student: Student, rng: Generator) -> None:
    expect_separates(student, rng, [f"place {'n' * i}" for i in rng.permutation(7)])


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    data, (train, test) = exam.small, SceneExam(exam).bags()
    exam.record(data.accuracy(classify(student, train, data.train_labels, test)))
