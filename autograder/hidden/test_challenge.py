from numpy.random import Generator

from autograder.grading.exam import Exam
from scenelab.checking.pictures import ImageWriter
from scenelab.checking.student import Student
from scenelab.checks.test_challenge import classify, expect_tells_textures_apart


def test_other_textures(student: Student, rng: Generator, save_images: ImageWriter) -> None:
    names = [f"place {'n' * i}" for i in rng.permutation(3)]
    expect_tells_textures_apart(student, rng, save_images, names)


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    data = exam.small
    predicted = classify(student, data.train_paths, data.train_labels, data.test_paths)
    exam.record(data.accuracy(predicted))
