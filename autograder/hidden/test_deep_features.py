from numpy.random import Generator

from scenelab.checking.pictures import ImageWriter
from scenelab.checking.student import Student
from scenelab.checks.test_deep_features import expect_rows


def test_other_images(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    expect_rows(student, save_images, rng, 13, batch_size=4)
