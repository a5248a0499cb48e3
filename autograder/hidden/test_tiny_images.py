from numpy.random import Generator

from autograder import reference
from autograder.grading.exam import Exam
from scenelab.checking.pictures import ImageWriter
from scenelab.checking.student import Student
from scenelab.checks.test_tiny_images import expect_centres, tiny_images


def test_images_of_other_shapes(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    across, down = rng.integers(30, 90, 2)
    expect_centres(
        student,
        save_images,
        rng,
        {"wide": ((0, 0), (across, across)), "tall": ((down, down), (0, 0))},
    )


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    data = exam.data
    train, test = tiny_images(student, data.train_paths), tiny_images(student, data.test_paths)
    # Centred here, so that every accepted normalisation is measured alike.
    train, test = (rows - rows.mean(axis=1, keepdims=True) for rows in (train, test))
    predicted = reference.nearest_neighbor_classify(train, data.train_labels, test, "cosine")
    exam.record(data.accuracy(predicted))
