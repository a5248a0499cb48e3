"""The reference's outputs on the hidden images, which stand in for a student's earlier tasks."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from autograder import reference
from autograder.grading.exam import Exam
from scenelab.checking.runner import random_numbers
from scenelab.descriptors import sift_grid

WORDS = 200


class SceneExam:
    def __init__(self, exam: Exam) -> None:
        self._exam = exam

    def features(
        self, name: str, describe: Callable[[list[Path]], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Reference features of the small training and test sets, with their columns shuffled."""
        train, test = self._exam.small.splits
        rows = self._exam.once(name, lambda: describe(train + test))
        rows = rows[:, random_numbers(self._exam.seed, name).permutation(rows.shape[1])]
        return np.ascontiguousarray(rows[: len(train)]), np.ascontiguousarray(rows[len(train) :])

    def vocabulary(self) -> np.ndarray:
        paths = self._exam.small.train_paths
        return self._exam.once("vocabulary", lambda: reference.build_vocabulary(paths, WORDS))

    def bags(self) -> tuple[np.ndarray, np.ndarray]:
        return self.features("bags", lambda p: reference.get_bags_of_sifts(p, self.vocabulary()))

    def sift_rows(self) -> np.ndarray:
        """(images, 250, 128): descriptors from all over each of the small set's images."""

        def sample(path: Path) -> np.ndarray:
            descriptors = sift_grid(path, 8, 6).descriptors
            return descriptors[np.linspace(0, len(descriptors) - 1, 250).astype(int)]

        train, test = self._exam.small.splits
        return self._exam.once("rows", lambda: np.array([sample(path) for path in train + test]))

    def sift_samples(self) -> tuple[np.ndarray, np.ndarray]:
        """Some descriptors of each of the smallest set's images, and their (y, x), 0 to 255."""

        def sample(path: Path) -> np.ndarray:
            points, descriptors, shape = sift_grid(path, 8, 6)
            rows = np.hstack([(256 * points / shape).astype(np.uint8), descriptors])
            return np.resize(
                random_numbers(self._exam.seed, path.name).permutation(rows), (200, 130)
            )

        train, test = self._exam.smallest.splits
        samples = self._exam.once(
            "samples", lambda: np.array([sample(path) for path in train + test])
        )
        return samples[..., 2:], samples[..., :2].astype(float)

    def record_features(self, rows: np.ndarray) -> None:
        """Report the accuracy of linear SVMs on a row for each of the smallest set's images."""
        data = self._exam.smallest
        train, test = np.split(rows, [len(data.train_paths)])
        self._exam.record(data.accuracy(linear_predictions(train, data.train_labels, test)))


def linear_predictions(train: np.ndarray, labels: list[str], test: np.ndarray) -> list[str]:
    """The reference's SVMs on a student's features, whose overall scale is the student's choice."""
    scale = max(float(np.linalg.norm(train, axis=1).mean()), 1e-12)
    return reference.svm_classify(train / scale, labels, test / scale)
