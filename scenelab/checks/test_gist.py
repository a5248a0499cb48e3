import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import (
    as_array,
    expect,
    expect_close,
    expect_inputs_unchanged,
    likely_cause,
)
from scenelab.checking.roles import edge, form
from scenelab.checking.student import Student


def filter_bank(student: Student, side: int) -> np.ndarray:
    return as_array(student.gabor_filters(side), (32, side, side), f"For side={side}")


def energies(student: Student, image: np.ndarray, filters: np.ndarray) -> np.ndarray:
    return as_array(student.gist(image, filters), (512,))


def test_where_each_filter_peaks(student: Student) -> None:
    bank = filter_bank(student, 80)
    for number, peak in ((0, (0, 24)), (4, (24, 0)), (8, (0, 12)), (6, (17, 63)), (28, (3, 0))):
        found = tuple(map(int, np.unravel_index(bank[number].argmax(), (80, 80))))
        expect(
            found == peak,
            f"At side=80, filter {number} peaks at (row, column) {peak}; yours at {found}.",
            "Eight orientations make up half a turn. u runs along the columns, with no fftshift.",
        )


def test_filter_width(student: Student) -> None:
    bank = filter_bank(student, 160)
    for number, peak, step in ((0, 48, 12), (8, 24, 6), (16, 12, 3)):
        expect_close(
            bank[number, [0, 0, 0, step], [peak, peak + step, peak + 2 * step, peak]],
            np.exp([0, -0.5, -2, -0.5]),
            f"This is filter {number} at its peak, 1 and 2 deviations along u, and 1 along v.",
            "The deviation is 0.25 f, so the width halves with the frequency. The peak is 1.",
        )
    expect_close(
        bank[2, 34, 34], 1, "Filter 2 peaks on the diagonal, at 0.3 cycles a pixel.", tolerance=0.01
    )


def test_energy_in_each_cell(student: Student) -> None:
    # Filter n passes everything, times n + 1.
    cells = np.array([[0, 6, 0, 0], [0, 0, 0, -2], [-4, 0, 0, 0], [0, 0, 0, 0]], float)
    filters = np.ones((32, 12, 12)) * np.arange(1, 33)[:, None, None]
    got = energies(student, np.kron(cells, np.ones((3, 3))) + 5, filters)
    suspects = {
        "Subtract the image's mean first.": (cells + 5).ravel(),
        "Take the mean in each cell, not the sum.": 9 * abs(cells).ravel(),
        "Take the absolute value, not its square.": cells.ravel() ** 2,
        "Cells go row by row.": abs(cells).T.ravel(),
    }
    expect_close(
        got[:16],
        abs(cells).ravel(),
        f"Filter 0 is all ones, and the image's cells are 5 + {cells.astype(int).tolist()}.",
        likely_cause(got[:16], suspects),
    )
    expect_close(
        got[1::16], 6 * np.arange(1, 33), "These are cell 1 of filters 1, 2, 3, ... times ones."
    )


def test_energy_of_a_wave(student: Student) -> None:
    filters = np.zeros((32, 16, 16))
    filters[:, 0, 3] = 1
    expect_close(
        energies(student, np.tile(np.cos(2 * np.pi * 3 * np.arange(16) / 16), (16, 1)), filters)[
            :4
        ],
        [0.5] * 4,
        "A filter passes one of a cosine's two frequencies, so its response is a complex wave.",
        "Take the absolute value of the complex response, not of its real part.",
    )


def test_appending(student: Student) -> None:
    histograms, gists = (
        np.array([[0.5, 0.5], [1, 0], [0, 1]]),
        np.array([[10.0, 30], [1, 1], [0.01, 0]]),
    )
    expect_close(
        as_array(student.append_gist(histograms, gists, 0.2), (3, 4)),
        [[0.4, 0.4, 0.05, 0.15], [0.8, 0, 0.1, 0.1], [0, 0.8, 0.2, 0]],
        f"The histograms are {histograms.tolist()}, the GISTs {gists.tolist()}; weight=0.2.",
        "Scale each GIST by its own sum, and each histogram by 1 - weight.",
    )


@edge
def test_a_gist_of_zeros_and_extreme_weights(student: Student) -> None:
    for weight in (0.0, 1.0):
        got = as_array(student.append_gist(np.eye(2), np.array([[0.0], [5]]), weight), (2, 3))
        expected = [[1 - weight, 0, 0], [0, 1 - weight, weight]]
        expect_close(got, expected, f"The GISTs are [0] and [5]; weight={weight}.")


@form
def test_leaves_its_inputs_unchanged(student: Student, rng: Generator) -> None:
    expect_inputs_unchanged(student, "gist", rng.random((8, 8)), rng.random((32, 8, 8)))
    expect_inputs_unchanged(student, "append_gist", np.eye(2), rng.random((2, 3)), 0.3)
