import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import as_array, expect_close, expect_inputs_unchanged, likely_cause
from scenelab.checking.roles import edge, form
from scenelab.checking.student import Student


def test_ranks_by_cosine(student: Student) -> None:
    queries, gallery = (
        np.array([[1.0, 0], [0, 2]]),
        np.array([[1.0, 1], [10, 0.5], [-1, 0], [30, 20]]),
    )
    got = as_array(student.rank_shapes(queries, gallery), (2, 4))
    suspects = {
        "That is from least to most alike.": [2, 0, 3, 1],
        "That is by dot product: divide by each gallery shape's length.": [3, 1, 0, 2],
        "That is by Euclidean distance.": [0, 2, 1, 3],
    }
    given = f"The queries are {queries.tolist()}, and the gallery {gallery.tolist()}."
    expect_close(got, [[1, 3, 0, 2], [0, 3, 1, 2]], given, likely_cause(got[0], suspects))


def test_average_precision(student: Student) -> None:
    ranking = np.array([[3, 0, 4, 1, 2]] * 2)
    got = as_array(student.mean_average_precision(ranking, ["a", "a"], list("bbbaa")), ())
    suspects = {
        "Average over the hits, not over the whole gallery.": (1 + 2 / 3) / 5,
        "Take the precision at the hits only.": (1 + 1 / 2 + 2 / 3 + 2 / 4 + 2 / 5) / 5,
        "Put the gallery's labels in the ranking's order first.": (1 / 4 + 2 / 5) / 2,
    }
    given = "For two queries, the hits are at ranks 1 and 3 of 5, with precisions 1/1 and 2/3."
    expect_close(got, 5 / 6, given, likely_cause(got, suspects))


def test_each_query_counts_once(student: Student) -> None:
    ranking = np.array([[0, 1, 2, 3], [0, 1, 2, 3], [3, 2, 1, 0]])
    got = as_array(student.mean_average_precision(ranking, list("aba"), list("abaa")), ())
    given = "Three queries have hits at ranks [1, 3, 4], [2] and [1, 2, 4]."
    hint = "Average within each query first, and then over the queries."
    expect_close(got, (29 / 36 + 1 / 2 + 11 / 12) / 3, given, hint)


@edge
def test_query_without_a_hit(student: Student) -> None:
    result = student.mean_average_precision(np.array([[0, 1], [1, 0]]), ["a", "z"], ["a", "b"])
    given = "One query finds its hit first, and another has no hit at all."
    expect_close(as_array(result, ()), 0.5, given, "A query without a hit counts, as 0.")


@form
def test_leaves_its_inputs_unchanged(student: Student, rng: Generator) -> None:
    expect_inputs_unchanged(student, "rank_shapes", rng.random((2, 3)), rng.random((4, 3)))
