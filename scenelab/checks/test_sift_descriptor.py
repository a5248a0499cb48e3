from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import (
    as_array,
    as_parts,
    expect,
    expect_close,
    expect_inputs_unchanged,
    likely_cause,
)
from scenelab.checking.roles import edge, form, or_else_with
from scenelab.checking.student import Student
from scenelab.checks.helpers.parts import are_equal, assembled


def ramp(right: float, down: float, height: int = 4, width: int = 8) -> np.ndarray:
    """A patch that brightens by this much a pixel in each direction."""
    return np.add.outer(down * np.arange(float(height)), right * np.arange(float(width)))


def gradients(student: Student, patch: np.ndarray) -> list[np.ndarray]:
    return as_parts(student.image_gradients(patch), patch.shape, patch.shape)


def votes(student: Student, magnitude: float, degrees: float) -> np.ndarray:
    """Of one pixel."""
    given = np.full((1, 1), magnitude), np.full((1, 1), np.radians(degrees))
    return as_array(student.orientation_bins(*given), (1, 1, 8), "For one pixel")[0, 0]


def normalised(student: Student, values: np.ndarray) -> np.ndarray:
    return as_array(student.normalise_and_clip(values), values.shape)


def expect_calls_its_parts(student: Student, rng: Generator) -> None:
    patch, magnitude, angle = rng.random((3, 8, 8))
    bins, cells, last = rng.random((8, 8, 8)), rng.random((4, 4, 8)), rng.random(128)
    answers: dict[str, list[Any]] = {
        "image_gradients": [(magnitude, angle)],
        "orientation_bins": [bins],
        "cell_sums": [cells],
        "normalise_and_clip": [last],
    }
    result, calls = assembled(student, "sift_descriptor", answers, patch)
    for part, wanted, what in (
        ("image_gradients", [patch], "the patch"),
        ("orientation_bins", [magnitude, angle], "the magnitude, and then the angle"),
        ("cell_sums", [bins], "the orientation bins"),
        ("normalise_and_clip", [cells.reshape(128)], "all 128 sums as one vector, row by row"),
    ):
        expect(are_equal(calls[part][0], *wanted), f"sift_descriptor should give {part} {what}.")
    expect(are_equal([result], last), "Return what normalise_and_clip gives.")


def test_gradient_of_a_ramp(student: Student) -> None:
    magnitude, angle = (values[1, 1:3] for values in gradients(student, ramp(3, 4)))
    given = "The patch brightens by 3 a pixel to the right, and by 4 a pixel downward."
    suspects = {"Halve the difference.": 10, "Take the square root.": 25}
    expect_close(magnitude, [5, 5], f"{given} Its magnitude:", likely_cause(magnitude, suspects))
    slips = {"Are gx and gy swapped?": 0.6435, "Use radians.": 53.13, "y runs down.": 5.3559}
    expect_close(angle, [0.9273] * 2, f"{given} Its angle:", likely_cause(angle, slips))


def test_gradient_uses_both_neighbours(student: Student) -> None:
    patch = np.tile([0.0, 1, 4, 9, 16], (3, 1))
    for given, name in ((patch, "row"), (patch.T, "column")):
        got = gradients(student, given)[0][1:-1, 1:-1].ravel()
        expect_close(got, [2, 4, 6], f"Each {name} is [0, 1, 4, 9, 16]. The magnitudes inside:")


def test_gradient_points_toward_the_light(student: Student) -> None:
    for right, down, degrees in ((-1, 1, 135), (-1, -1, 225), (1, -1, 315)):
        angle = gradients(student, ramp(right, down))[1][1, 1]
        expect_close(
            np.degrees(angle) % 360,
            degrees,
            f"For gx = {right} and gy = {down}, the angle in degrees:",
            "arctan of gy / gx cannot tell a direction from its opposite, and arctan2 can.",
        )


def test_shares_between_two_directions(student: Student) -> None:
    got = votes(student, 6, 105)
    given = "One pixel has the magnitude 6, at 1.833 radians (105 degrees)."
    suspects = {
        "Share the magnitude between two directions.": [0, 0, 6, 0, 0, 0, 0, 0],
        "The nearer direction gets more.": [0, 0, 2, 4, 0, 0, 0, 0],
        "Multiply by the magnitude.": [0, 0, 2 / 3, 1 / 3, 0, 0, 0, 0],
    }
    expect_close(got, [0, 0, 4, 2, 0, 0, 0, 0], given, likely_cause(got, suspects))


def test_each_pixel_votes_for_itself(student: Student, rng: Generator) -> None:
    magnitude, directions = rng.uniform(1, 2, (2, 3)), np.array([[0, 1, 2], [6, 4, 5]])
    got = as_array(student.orientation_bins(magnitude, directions * np.pi / 4), (2, 3, 8))
    expect(
        np.allclose(got, np.eye(8)[directions] * magnitude.reshape(2, 3, 1), atol=1e-4),
        "Each pixel pointed exactly along one direction, which should get its whole magnitude.",
    )


def test_directions_form_a_circle(student: Student) -> None:
    given = "One pixel has the magnitude 6, at 6.021 radians (345 degrees)."
    hint = "After direction 7 comes direction 0."
    expect_close(votes(student, 6, 345), [4, 0, 0, 0, 0, 0, 0, 2], given, hint)


def test_sums_each_cell(student: Student) -> None:
    bins, expected = np.zeros((8, 8, 8)), np.zeros((4, 4, 8))
    bins[2, 6, 5], bins[3, 7, 5], expected[1, 3, 5] = 1, 2, 3
    got = as_array(student.cell_sums(bins), (4, 4, 8))
    suspects = {"Sum, not mean.": expected / 4, "Rows come first.": expected.swapaxes(0, 1)}
    expect(
        np.allclose(got, expected),
        "In 8 x 8 pixels, bins[2, 6, 5] is 1, bins[3, 7, 5] is 2, and the rest is 0.",
        f"Expected 3 at [1, 3, 5] alone. Yours has {got[got != 0][:4].tolist()} "
        f"at {np.argwhere(got)[:4].tolist()}.",
        likely_cause(got, suspects),
    )


def test_cells_grow_with_the_patch(student: Student, rng: Generator) -> None:
    cells = rng.random((4, 4, 8))
    bins = np.kron(cells, np.ones((5, 5, 1)))
    expect(
        np.allclose(as_array(student.cell_sums(bins), (4, 4, 8)), 25 * cells, atol=1e-4),
        "In 20 x 20 pixels, your cells are not the sums of blocks of 5 x 5.",
    )


def test_clips_a_strong_edge(student: Student) -> None:
    got = normalised(student, np.array([80.0, 40, 40, 10, 10, 10, 10]))
    suspects = {
        "Scale to unit length again after clipping.": [0.2] * 3 + [0.1] * 4,
        "Clip at 0.2.": [0.8, 0.4, 0.4] + [0.1] * 4,
        "Scale to unit length before you clip.": [7**-0.5] * 7,
    }
    given = "The values are [80, 40, 40, 10, 10, 10, 10], of length 100."
    expect_close(got, [0.5] * 3 + [0.25] * 4, given, likely_cause(got, suspects))


@or_else_with("parts")
def test_puts_the_steps_together(student: Student, rng: Generator) -> None:
    if student.concessions:
        return expect_calls_its_parts(student, rng)
    patch = np.tile(np.arange(16.0) ** 2, (16, 1))  # a ramp that gets steeper to the right
    expected = np.zeros((4, 4, 8))
    expected[..., 0] = [0.0714, 0.2416, 0.3054, 0.3054]
    got = as_array(student.sift_descriptor(patch), (128,))
    return expect_close(got, expected.ravel(), "For a ramp that gets steeper to the right:")


@edge
def test_angles_are_not_negative(student: Student) -> None:
    angle = gradients(student, ramp(1, -1))[1][1, 1]
    expect_close(angle, 5.4978, "For gx = 1 and gy = -1, the angle:", "It runs from 0 to 2 pi.")


@edge
def test_gradient_on_the_border(student: Student) -> None:
    got = gradients(student, ramp(3, 4))[0][[0, 0, 2, -1], [0, 2, 0, -1]]
    expect_close(
        got, [5] * 4, "A ramp with gx = 3 and gy = 4 has the same magnitude on its border."
    )


@edge
def test_a_full_turn(student: Student) -> None:
    expect_close(votes(student, 6, 360), [6] + [0] * 7, "The magnitude is 6, at exactly 2 pi.")


@edge
def test_a_patch_that_is_not_square(student: Student) -> None:
    got = as_array(student.cell_sums(np.ones((8, 12, 8))), (4, 4, 8))
    expect_close(got[..., 0], np.full((4, 4), 6), "For 8 x 12 pixels of ones, each cell holds 6.")


@edge
def test_a_flat_patch(student: Student) -> None:
    expect_close(normalised(student, np.zeros(5)), np.zeros(5), "All the values are 0.")


@form
def test_leaves_its_inputs_unchanged(student: Student, rng: Generator) -> None:
    expect_inputs_unchanged(student, "image_gradients", rng.random((4, 4)))
    expect_inputs_unchanged(student, "orientation_bins", *rng.random((2, 4, 4)))
    expect_inputs_unchanged(student, "cell_sums", rng.random((8, 8, 8)))
    expect_inputs_unchanged(student, "normalise_and_clip", rng.random(128))
