"""Hidden plugs, generated from the course's secret seed, and the reference's outputs on them."""

from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image
from scipy.ndimage import distance_transform_edt

from autograder import reference
from autograder.grading.exam import Exam
from autograder.hidden.scene_exam import WORDS
from data_scripts import plugs
from scenelab.checking.runner import random_numbers
from scenelab.metrics import Labels, mean_accuracy
from scenelab.views import dense_sift, trimmed_screenshots
from scenelab.words import kmeans

KINDS = list(plugs.COUNTS)
TRAIN_LABELS = np.repeat(KINDS, (70, 40, 25, 15, 15))
# As many rare parts as common ones, so that one part is under 1% of the accuracy.
TEST_LABELS = np.repeat(KINDS, 25)
_SAMPLES = 120  # descriptors of a view
_RIM = 18  # pixels along a part's outline, which all classes share
_SIDE = 96  # of a view, for the network


class PlugExam:
    def __init__(self, exam: Exam) -> None:
        self._exam = exam
        rng = random_numbers(exam.seed, "plug order")
        self.train_labels: list[str] = rng.permutation(TRAIN_LABELS).tolist()
        self._test_labels: list[str] = rng.permutation(TEST_LABELS).tolist()

    def record(self, predicted: Labels) -> float:
        self._exam.record(accuracy := mean_accuracy(self._test_labels, predicted))
        return accuracy

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.split(rows, [len(self.train_labels)])

    def _once(self, name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        return self._exam.once(f"hard-plug-{name}", compute, of_images=False)

    def _parts(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for number, kind in enumerate(self.train_labels + self._test_labels):
            rng = random_numbers(self._exam.seed, "plug", number)
            yield plugs.screenshots(kind, rng, plugs.HARD)

    def screenshots(self) -> tuple[np.ndarray, np.ndarray]:
        """Some views from 0 to 1, and their true masks."""

        def compute() -> np.ndarray:
            parts = zip(range(60), self._parts(), strict=False)
            return np.array([np.dstack([views[0], masks[0]]) for _, (views, masks) in parts])

        layers = self._once("screenshots", compute)
        return layers[..., :3] / np.float32(255), layers[..., 3] > 0

    def descriptors(self) -> np.ndarray:
        """(parts, views, descriptors, 128), from the middle of the faces, where the marks are."""

        def sample(view: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
            inner = distance_transform_edt(mask) > _RIM
            kept = reference.on_object(*dense_sift(view / np.float32(255)), inner)
            return np.resize(rng.permutation(kept[kept.any(axis=1)]), (_SAMPLES, 128))

        def compute() -> np.ndarray:
            rng = random_numbers(self._exam.seed, "plug descriptors")
            return np.array(
                [[sample(*v, rng) for v in zip(*p, strict=True)] for p in self._parts()]
            )

        return self._once("descriptors", compute)

    def vocabulary(self) -> np.ndarray:
        def compute() -> np.ndarray:
            return kmeans(self.split(self.descriptors())[0].reshape(-1, 128)[::3], WORDS)

        return self._once("vocabulary", compute)

    def bags(self) -> np.ndarray:
        def compute() -> np.ndarray:
            words = self.vocabulary()
            return np.array([reference.bag_of_views(part, words) for part in self.descriptors()])

        return self._once("bags", compute)

    def network_features(self) -> np.ndarray:
        """(parts, views, 256) from the pretrained backbone, standardised on the training parts."""

        def compute() -> np.ndarray:
            import torch

            from scenelab.networks import ShapeBackbone

            backbone = ShapeBackbone().eval()
            greys = ([Image.fromarray(v).convert("L") for v in views] for views, _ in self._parts())
            images = (torch.from_numpy(trimmed_screenshots(views, _SIDE)) for views in greys)
            with torch.no_grad():
                features = np.array([backbone(views[:, None]).numpy() for views in images])
            train = self.split(features)[0]
            return (features - train.mean(axis=(0, 1))) / (train.std(axis=(0, 1)) + 1e-3)

        return self._once("network", compute)
