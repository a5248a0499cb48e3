"""The `exam` fixture: hidden data, and the reference's outputs that stand in for earlier tasks."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from autograder import reference
from autograder.cache import cached_folder
from autograder.draw import Draw, draw_folder, load_draw
from autograder.files import code_version, digest, private_cache
from autograder.settings import PassMark
from scenelab.checks.runner import ACCURACY_FIXTURE, random_numbers
from scenelab.datasets import Dataset, load_dataset
from scenelab.descriptors import sift_grid


class Exam:
    """One course's evaluation: its data, seed and pass marks."""

    WORDS = 200

    def __init__(
        self, data: str, root: Path | None, seed: str, pass_marks: Mapping[str, PassMark]
    ) -> None:
        self._name, self._root, self.seed, self._pass_marks = data, root, seed, pass_marks
        self._check: pytest.Item

    def plugin(self, *, accuracy_only: bool) -> object:
        exam = self

        class Plugin:
            @pytest.fixture(name=ACCURACY_FIXTURE)
            def _exam(self, request: pytest.FixtureRequest) -> Exam:
                exam._check = request.node
                return exam

            def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
                if accuracy_only:
                    items[:] = [item for item in items if ACCURACY_FIXTURE in item.fixturenames]

        return Plugin()

    def record(self, accuracy: float) -> None:
        """Report the running check's measurement, from 0 to 1."""
        self._check.user_properties.append(("accuracy", accuracy))

    def earns_full_marks(self, accuracy: float) -> bool:
        mark = self._pass_marks.get(self._check.path.stem.removeprefix("test_"))
        return mark is None or accuracy >= mark.full

    @cached_property
    def dataset(self) -> Dataset:
        return load_dataset(self._name, base=self._root)

    @cached_property
    def _folder(self) -> Path:
        return draw_folder(self.dataset, self.seed)

    @cached_property
    def data(self) -> Draw:
        return load_draw(self.dataset, self.seed, self._folder)

    @cached_property
    def small(self) -> Draw:
        """Fewer images, for tasks in which a slow solution spends long on each."""
        return self.data.subset(50, 40)

    @cached_property
    def smallest(self) -> Draw:
        """Fewer still, for tasks that have one right answer."""
        return self.data.subset(30, 20)

    def once(
        self, name: str, compute: Callable[[], np.ndarray], *, of_scenes: bool = True
    ) -> np.ndarray:
        """A reference output: computed for the first submission, and read back for the rest."""
        key = digest(self.seed, self._folder.name if of_scenes else "")
        folder = private_cache("outputs") / code_version() / f"{name}-{key}"

        def fill(new: Path) -> None:
            with threadpool_limits(1):  # so that rounding does not depend on the number of cores
                np.save(new / "output.npy", compute())

        return np.load(cached_folder(folder, fill) / "output.npy")

    def features(
        self, name: str, describe: Callable[[list[Path]], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Reference features of the small training and test sets, with their columns shuffled."""
        train, test = self.small.splits
        rows = self.once(name, lambda: describe(train + test))
        rows = rows[:, random_numbers(self.seed, name).permutation(rows.shape[1])]
        return np.ascontiguousarray(rows[: len(train)]), np.ascontiguousarray(rows[len(train) :])

    def vocabulary(self) -> np.ndarray:
        paths = self.small.train_paths
        return self.once("vocabulary", lambda: reference.build_vocabulary(paths, self.WORDS))

    def bags(self) -> tuple[np.ndarray, np.ndarray]:
        return self.features("bags", lambda p: reference.get_bags_of_sifts(p, self.vocabulary()))

    def sift_rows(self) -> np.ndarray:
        """(images, 250, 128): descriptors from all over each of the small draw's images."""

        def sample(path: Path) -> np.ndarray:
            descriptors = sift_grid(path, 8, 6).descriptors
            return descriptors[np.linspace(0, len(descriptors) - 1, 250).astype(int)]

        train, test = self.small.splits
        return self.once("rows", lambda: np.array([sample(path) for path in train + test]))

    def sift_samples(self) -> tuple[np.ndarray, np.ndarray]:
        """Some descriptors of each of the smallest draw's images, and their (y, x), 0 to 255."""

        def sample(path: Path) -> np.ndarray:
            points, descriptors, shape = sift_grid(path, 8, 6)
            rows = np.hstack([(256 * points / shape).astype(np.uint8), descriptors])
            return np.resize(random_numbers(self.seed, path.name).permutation(rows), (200, 130))

        train, test = self.smallest.splits
        samples = self.once("samples", lambda: np.array([sample(path) for path in train + test]))
        return samples[..., 2:], samples[..., :2].astype(float)

    def record_features(self, rows: np.ndarray) -> None:
        """Report the accuracy of linear SVMs on a row for each of the smallest draw's images."""
        data = self.smallest
        train, test = np.split(rows, [len(data.train_paths)])
        self.record(data.accuracy(linear_predictions(train, data.train_labels, test)))


def linear_predictions(train: np.ndarray, labels: list[str], test: np.ndarray) -> list[str]:
    """The reference's SVMs on a student's features, whose overall scale is the student's choice."""
    scale = max(float(np.linalg.norm(train, axis=1).mean()), 1e-12)
    return reference.svm_classify(train / scale, labels, test / scale)
