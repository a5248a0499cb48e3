import numpy as np
from numpy.random import Generator

from autograder import reference
from autograder.grading.exam import Exam
from autograder.hidden.scene_exam import SceneExam
from scenelab.checking import probes
from scenelab.checking.expect import as_array, as_parts, expect, relative_difference
from scenelab.checking.student import Student
from scenelab.checks.test_fisher_vector import encode
from scenelab.mixture import fit_mixture

DIMENSIONS, GAUSSIANS = 24, 12


def test_root_sift_of_any_type(student: Student, rng: Generator) -> None:
    for kind in (np.uint8, np.float32):
        rows = rng.integers(0, 256, (128, 128)).astype(kind)
        expect(
            np.allclose(
                as_array(student.root_sift(rows), rows.shape), reference.root_sift(rows), 0, 1e-3
            ),
            f"For 128 random {kind.__name__} descriptors, your RootSIFT is off.",
            "Divide each row, not each column, by its sum.",
        )


def test_axes_of_a_tilted_cloud(student: Student, rng: Generator) -> None:
    turn = np.linalg.qr(rng.normal(size=(7, 7)))[0]
    points = (rng.normal(size=(300, 7)) * 2.0 ** np.arange(7)) @ turn + 50
    _, axes = as_parts(student.fit_pca(points, 4), (7,), (7, 4))
    expect(
        np.allclose(abs(axes.T @ reference.fit_pca(points, 4)[1]), np.eye(4), atol=0.01),
        "For a long, tilted cloud, your axes are not its principal directions at unit length.",
        "Use the covariance of the centred points, and do not whiten.",
    )


def test_overlapping_gaussians(student: Student, rng: Generator) -> None:
    mixture = rng.dirichlet(np.full(4, 3)), rng.normal(size=(4, 3)), rng.uniform(0.5, 3, (4, 3))
    points = rng.normal(0, 1.5, (50, 3))
    got, expected = encode(student, points, *mixture), reference.fisher_vector(points, *mixture)
    expect(
        relative_difference(got, expected) < 0.02,
        "For random points and four overlapping Gaussians, your vector is off.",
    )


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    scenes = SceneExam(exam)

    def reduce() -> np.ndarray:
        samples = scenes.sift_samples()[0]
        rows = reference.root_sift(samples.reshape(-1, 128))
        mean, axes = reference.fit_pca(rows[: len(rows) // 2 : 4], DIMENSIONS)
        return ((rows - mean) @ axes).astype(np.float32).reshape(len(samples), -1, DIMENSIONS)

    def fit() -> np.ndarray:
        return np.column_stack(
            fit_mixture(points[: len(points) // 2, ::4].reshape(-1, DIMENSIONS), GAUSSIANS)
        )

    points = exam.once("reduced", reduce)
    priors, means, variances = np.hsplit(exam.once("mixture", fit), [1, 1 + DIMENSIONS])
    images = [[image] for image in points]
    result = student.probe(
        probes.call_each, "fisher_vector", images, priors[:, 0], means, variances
    )
    scenes.record_features(as_array(result, (len(points), 2 * means.size)))
