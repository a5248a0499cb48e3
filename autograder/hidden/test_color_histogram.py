import numpy as np
from numpy.random import Generator

from autograder import reference
from scenelab.checking.expect import expect
from scenelab.checking.student import Student
from scenelab.checks.test_color_histogram import histogram


def test_any_number_of_bins(student: Student, rng: Generator) -> None:
    for bins in (3, 5):
        # Clear of the borders between parts, where rounding may go either way.
        image = (rng.integers(bins, size=(23, 31, 3)) + rng.uniform(0.1, 0.9, (23, 31, 3))) / bins
        expect(
            np.allclose(
                histogram(student, image, bins), reference.color_histogram(image, bins), 0, 1e-5
            ),
            f"For a random image and bins={bins}, your histogram is off.",
            "Is `bins` used throughout?",
        )
