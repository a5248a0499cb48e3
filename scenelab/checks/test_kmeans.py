from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import (
    as_array,
    expect,
    expect_close,
    expect_inputs_unchanged,
    likely_cause,
)
from scenelab.checking.roles import edge, form, or_else_with
from scenelab.checking.student import Student
from scenelab.checks.helpers.parts import are_equal, assembled

LINE = [0, 1, 3, 10]


def on_a_line(places: Sequence[float]) -> np.ndarray:
    return np.array(places, float).reshape(-1, 1)


def seeds(student: Student, points: np.ndarray, draws: Any) -> np.ndarray:
    return as_array(student.seed_centres(points, np.array(draws)), (len(draws), points.shape[1]))


def owners_of(student: Student, points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    given = f"For {len(points)} points and {len(centres)} centres"
    return as_array(student.assign_points(points, centres), (len(points),), given)


def updated(student: Student, points: np.ndarray, owners: Any, centres: np.ndarray) -> np.ndarray:
    return as_array(student.update_centres(points, np.array(owners), centres), centres.shape)


def expect_seeds(
    student: Student, places: list[int], draws: list[float], expected: list[int], hint: str = ""
) -> None:
    got = seeds(student, on_a_line(places), draws).ravel()
    expect_close(got, expected, f"The points lie at {places}, and the draws are {draws}.", hint)


def expect_calls_its_parts(student: Student, rng: Generator) -> None:
    points, (start, *later) = rng.random((6, 2)), rng.random((4, 3, 2))
    owners = [np.roll([0, 0, 1, 1, 2, 2], shift) for shift in range(3)]
    answers = {"seed_centres": [start], "assign_points": owners, "update_centres": later}
    result, calls = assembled(student, "fit_kmeans", answers, points, 3, 3, 7)
    expect(
        are_equal(calls["seed_centres"][0], points, [0.625095467, 0.897213801, 0.77568569]),
        "fit_kmeans should give seed_centres the points, and k draws from the seed.",
    )
    rounds = len(calls["update_centres"])
    expect(rounds == 3, f"For 3 iterations, fit_kmeans updates the centres {rounds} times.")
    for turn, centres in enumerate([start, *later[:2]]):
        expect(
            len(calls["assign_points"]) > turn
            and are_equal(calls["assign_points"][turn], points, centres)
            and are_equal(calls["update_centres"][turn], points, owners[turn], centres),
            f"Iteration {turn + 1} should assign to the newest centres, and then update those.",
        )
    expect(are_equal([result], later[-1]), "Return the centres of the last update.")


def test_first_seed_is_any_point(student: Student) -> None:
    for draw, place in ((0.1, 0), (0.3, 1), (0.7, 3), (0.9, 10)):
        expect_seeds(student, LINE, [draw], [place], "At first, every point has the weight 1.")


def test_seeds_by_squared_distance(student: Student) -> None:
    hint = "From 0, the weights are the squared distances [0, 1, 9, 100], which end at 110."
    for draw, place in ((0.005, 1), (0.05, 3), (0.15, 10)):
        expect_seeds(student, LINE, [0.1, draw], [0, place], hint)


def test_seeds_by_the_nearest_centre(student: Student) -> None:
    hint = "After 0 and 10 the weights are [0, 1, 9, 0]: each to the nearest centre so far."
    expect_seeds(student, LINE, [0.1, 0.5, 0.09], [0, 10, 1], hint)
    expect_seeds(student, LINE, [0.1, 0.5, 0.11, 0.9], [0, 10, 3, 1], hint)


def test_seeds_use_every_dimension(student: Student) -> None:
    points = np.array([[0.0, 0], [1, 1], [0, 2]])
    for draw, chosen in ((0.3, 1), (0.36, 2)):
        given = f"The points are {points.tolist()}, and the draws [0.1, {draw}]."
        got = seeds(student, points, [0.1, draw])
        expect_close(got, points[[0, chosen]], given, "The weights are [0, 2, 4].")


def test_assigns_to_the_nearest_centre(student: Student) -> None:
    points, centres = np.array([[0.0, 0], [9, 0], [3, 4]]), np.array([[5.0, 0], [3, 3]])
    got = owners_of(student, points, centres)
    suspects = {"The least distance wins.": [0, 1, 0], "Use Euclidean distance.": [0, 0, 1]}
    given = f"The points are {points.tolist()}, and the centres {centres.tolist()}."
    expect_close(got, [1, 0, 1], given, likely_cause(got, suspects))


def test_moves_to_the_means(student: Student) -> None:
    points = np.array([[0.0, 0], [9, 5], [1, 3], [8, 0]])
    got = updated(student, points, [1, 0, 1, 1], np.array([[8.0, 8], [1, 1]]))
    suspects = {
        "Divide each sum by its number of points.": [[9, 5], [9, 3]],
        "Take the mean, not the median.": [[9, 5], [1, 0]],
        "Take the mean of each column.": [[7, 7], [2, 2]],
    }
    given = f"The points are {points.tolist()}, and their owners [1, 0, 1, 1]."
    expect_close(got, [[9, 5], [3, 1]], given, likely_cause(got, suspects))


@or_else_with("parts")
def test_puts_the_steps_together(student: Student, rng: Generator) -> None:
    if student.concessions:
        return expect_calls_its_parts(student, rng)
    points = on_a_line([0, 2, 5, 9, 14, 20, 27])
    for iterations, expected in enumerate([[2, 0], [77 / 6, 0], [17.5, 7 / 3], [61 / 3, 4]]):
        got = as_array(student.fit_kmeans(points, 2, iterations, 25), (2, 1))
        expect_close(got.ravel(), expected, f"After {iterations} iterations:")
    return None


@edge
def test_a_draw_on_the_end_of_a_weight(student: Student) -> None:
    hint = "Choose the first end beyond the value, or a point of weight 0 can be chosen."
    expect_seeds(student, LINE, [0.1, 0.0], [0, 1], hint)


@edge
def test_more_centres_than_different_points(student: Student) -> None:
    hint = "When every weight is 0, use weights of 1."
    expect_seeds(student, [4, 7, 7], [0.1, 0.5, 0.5, 0.1], [4, 7, 7, 4], hint)


@edge
def test_empty_clusters(student: Student) -> None:
    points, centres = np.array([[0.0, 1], [3, 4], [20, 0], [22, 2], [23, 3]]), np.full((4, 2), 90.0)
    centres[1], centres[3] = (0, 0), (20, 0)
    expect_close(
        updated(student, points, [1, 1, 3, 3, 3], centres),
        [[3, 4], [1.5, 2.5], [23, 3], [65 / 3, 5 / 3]],
        f"Of the points {points.tolist()}, centre 1 at [0, 0] owns two, and centre 3 at [20, 0] "
        "the last three. Centres 0 and 2 own none.",
        "An empty centre moves to the point that is farthest from its own centre.",
    )


@form
def test_leaves_its_inputs_unchanged(student: Student, rng: Generator) -> None:
    points = rng.random((6, 2))
    expect_inputs_unchanged(student, "seed_centres", points, rng.random(2))
    expect_inputs_unchanged(student, "assign_points", points, rng.random((2, 2)))
    expect_inputs_unchanged(student, "update_centres", points, np.arange(6) % 2, rng.random((2, 2)))
