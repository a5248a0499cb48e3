import numpy as np
from numpy.random import Generator

from autograder import reference
from scenelab.checking.expect import as_array, expect
from scenelab.checking.roles import or_else_with
from scenelab.checking.student import Student
from scenelab.checks.test_kmeans import expect_calls_its_parts, owners_of, seeds, updated


def test_seeds_among_random_points(student: Student, rng: Generator) -> None:
    points, draws = rng.normal(size=(30, 5)), rng.random(7)
    expect(
        np.allclose(
            seeds(student, points, draws), reference.seed_centres(points, draws), atol=1e-4
        ),
        "Among 30 random points in 5 dimensions, you chose other seeds than the draws ask for.",
    )


def test_assigns_random_points(student: Student, rng: Generator) -> None:
    points, centres = rng.normal(size=(40, 6)), rng.normal(size=(9, 6))
    expect(
        (owners_of(student, points, centres) == reference.assign_points(points, centres)).all(),
        "Some of 40 random points did not go to their nearest centre.",
    )


def test_updates_random_centres(student: Student, rng: Generator) -> None:
    given = rng.normal(size=(40, 6)), rng.permutation(40) % 7, rng.normal(size=(7, 6))
    expect(
        np.allclose(updated(student, *given), reference.update_centres(*given), atol=1e-4),
        "For 40 random points, your centres are not the means of their points.",
    )


@or_else_with("parts")
def test_clusters_random_points(student: Student, rng: Generator) -> None:
    if student.concessions:
        return expect_calls_its_parts(student, rng)
    given = rng.normal(size=(200, 3)), 6, 4, int(rng.integers(1, 1000))
    got = as_array(student.fit_kmeans(*given), (6, 3))
    return expect(np.allclose(got, reference.fit_kmeans(*given), atol=1e-4), "They are off.")
