"""The `exam` fixture: the course's secret seed and hidden images, and a place to report to."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from autograder.assignment.content import CHECKS, HIDDEN, REFERENCE, part_of
from autograder.assignment.full import FullAssignment
from autograder.cache import cached_folder
from autograder.files import digest, engine_version, private_cache
from autograder.grading.hidden_images import HiddenImages, images_folder, load_hidden_images
from scenelab.checking.runner import ACCURACY_FIXTURE
from scenelab.datasets import Dataset, load_dataset


class Exam:
    """With `has_pass_marks` off, as in calibration, every accuracy counts as enough."""

    def __init__(
        self, assignment: FullAssignment, root: Path | None, seed: str, *, has_pass_marks: bool
    ) -> None:
        self._assignment, self._root, self.seed = assignment, root, seed
        self._has_pass_marks = has_pass_marks
        self._check: pytest.Item

    def plugin(self) -> object:
        exam = self

        class Plugin:
            @pytest.fixture(name=ACCURACY_FIXTURE)
            def _exam(self, request: pytest.FixtureRequest) -> Exam:
                exam._check = request.node
                return exam

        return Plugin()

    def record(self, accuracy: float) -> None:
        """Report the running check's measurement, from 0 to 1."""
        if not 0 <= accuracy <= 1:
            raise ValueError(f"exam.record takes a value from 0 to 1, and got {accuracy:g}.")
        self._check.user_properties.append(("accuracy", float(accuracy)))

    def earns_full_marks(self, accuracy: float) -> bool:
        task = self._assignment.tasks[self._check.path.stem.removeprefix("test_")]
        mark = self._assignment.pass_mark(task)
        return mark is None or not self._has_pass_marks or accuracy >= mark.full

    @cached_property
    def dataset(self) -> Dataset:
        return load_dataset(self._assignment.settings.data, base=self._root)

    @cached_property
    def _folder(self) -> Path:
        return images_folder(self.dataset, self.seed)

    @cached_property
    def data(self) -> HiddenImages:
        return load_hidden_images(self.dataset, self.seed, self._folder)

    @cached_property
    def small(self) -> HiddenImages:
        """Fewer images, for tasks in which a slow solution spends long on each."""
        return self.data.subset(50, 40)

    @cached_property
    def smallest(self) -> HiddenImages:
        """Fewer still, for tasks that have one right answer."""
        return self.data.subset(30, 20)

    @cached_property
    def _code_version(self) -> str:
        parts = (part_of(self._assignment.content, part) for part in (CHECKS, HIDDEN, REFERENCE))
        return digest(engine_version(), *parts)

    def once(
        self, name: str, compute: Callable[[], np.ndarray], *, of_images: bool = True
    ) -> np.ndarray:
        """A reference output: computed for the first submission, and read back for the rest."""
        key = digest(self.seed, self._folder.name if of_images else "")
        folder = private_cache("outputs") / self._code_version / f"{name}-{key}"

        def fill(new: Path) -> None:
            with threadpool_limits(1):  # so that rounding does not depend on the number of cores
                np.save(new / "output.npy", compute())

        return np.load(cached_folder(folder, fill) / "output.npy")
