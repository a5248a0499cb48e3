import numpy as np
from numpy.random import Generator

from autograder import reference
from autograder.grading.exam import Exam
from autograder.hidden.scene_exam import SceneExam
from scenelab.checking import probes
from scenelab.checking.expect import as_array, expect
from scenelab.checking.student import Student
from scenelab.checks.test_gist import energies, filter_bank
from scenelab.pipelines.pyramids import gist_input


def test_every_filter(student: Student) -> None:
    for side in (36, 64):
        off = abs(filter_bank(student, side) - reference.gabor_filters(side)).max(axis=(1, 2))
        expect(
            off.max() < 1e-3,
            f"At side={side}, filter {np.argmax(off >= 1e-3)} is not what the formula gives.",
            "Both the frequency and the width halve from each scale to the next.",
        )


def test_random_images(student: Student, rng: Generator) -> None:
    for side in (12, 40):
        inputs = rng.random((side, side)), rng.random((32, side, side))
        expect(
            np.allclose(energies(student, *inputs), reference.gist(*inputs), 1e-3, 1e-5),
            f"For a random {side} x {side} image and random filters, your values are off.",
            "A cell is a quarter of the side. Take the absolute value before the mean.",
        )


def test_any_weight(student: Student, rng: Generator) -> None:
    histograms, gists = rng.dirichlet(np.ones(7), 4), rng.random((4, 5)) * [[1e-3], [1], [9], [1e4]]
    for weight in (0.1, 0.65):
        got = as_array(student.append_gist(histograms, gists, weight), (4, 12))
        expect(
            np.allclose(got, reference.append_gist(histograms, gists, weight), atol=2e-3),
            f"With weight={weight}, and GISTs of very different scales, your rows are off.",
            "Each GIST is scaled by its own sum.",
        )


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    train, test = exam.smallest.splits
    pixels = exam.once("squares", lambda: np.array([gist_input(path, 48) for path in train + test]))
    filters = reference.gabor_filters(48)
    result = student.probe(probes.call_each, "gist", [[image] for image in pixels], filters)
    rows = np.sqrt(abs(as_array(result, (len(pixels), 512))))
    SceneExam(exam).record_features(rows - rows[: len(train)].mean(axis=0))
