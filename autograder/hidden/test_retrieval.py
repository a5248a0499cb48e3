import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from autograder import reference
from scenelab.checking.expect import as_array, expect
from scenelab.checking.student import Student


def test_ranks_random_shapes(student: Student, rng: Generator) -> None:
    for count in (5, 30):
        queries, gallery = (
            rng.normal(size=(n, 8)) * rng.uniform(0.1, 9, (n, 1)) for n in (count, 30)
        )
        ranking = as_array(student.rank_shapes(queries, gallery), (count, 30)).astype(int)
        expect((np.sort(ranking) == np.arange(30)).all(), "A row does not hold every index once.")
        distances = np.take_along_axis(cdist(queries, gallery, "cosine"), ranking, axis=1)
        expect(
            (np.diff(distances) > -1e-4).all(),
            "For descriptors of many lengths, your rows are not sorted by cosine similarity.",
            "Row i belongs to query i; scale each gallery shape by its own length.",
        )


def test_precision_of_random_rankings(student: Student, rng: Generator) -> None:
    gallery = rng.permutation(["bed"] * 15 + ["chair"] * 7 + ["desk"] * 3).tolist()
    inputs = np.argsort(rng.random((9, 25))), ["bed"] * 6 + ["chair", "desk", "desk"], gallery
    got = as_array(student.mean_average_precision(*inputs), ())
    expect(
        abs(got - reference.mean_average_precision(*inputs)) < 1e-3,
        "For random rankings of classes of unequal size, your score is off.",
        "Average within each query first, and then over all the queries.",
    )
