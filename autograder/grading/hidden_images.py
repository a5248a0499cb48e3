"""Choose a course's hidden evaluation images from a data set, with its secret seed."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from autograder.cache import cached_folder
from autograder.files import content_digest, digest, private_cache
from scenelab.checking.runner import random_numbers
from scenelab.datasets import Dataset, first_of_each
from scenelab.errors import DataError
from scenelab.images import open_image
from scenelab.metrics import Labels, mean_accuracy
from scenelab.parallel import map_threads

TRAIN_SHARE, MAX_TRAIN, MAX_TEST = 0.9, 90, 100  # of each class


@dataclass(frozen=True)
class HiddenImages:
    """Shuffled, perturbed images under meaningless names and renamed classes."""

    train_paths: list[Path]
    train_labels: list[str]
    test_paths: list[Path]
    test_labels: list[str]

    @property
    def splits(self) -> tuple[list[Path], list[Path]]:
        return self.train_paths, self.test_paths

    def accuracy(self, predicted: Labels) -> float:
        return mean_accuracy(self.test_labels, predicted)

    def subset(self, train_each: int, test_each: int) -> HiddenImages:
        """At most so many images of each class. The two splits never have the same size."""
        train = first_of_each(self.train_labels, train_each)
        test = first_of_each(self.test_labels, test_each)
        if len(train) == len(test):
            test.pop()
        return HiddenImages(
            [self.train_paths[i] for i in train],
            [self.train_labels[i] for i in train],
            [self.test_paths[i] for i in test],
            [self.test_labels[i] for i in test],
        )


def data_version(data: Dataset) -> str:
    """Changes when an image is added, relabelled or rewritten."""
    stats = [Path(path).stat() for path in data.train_paths + data.test_paths]
    stamps = [(stat.st_size, stat.st_mtime_ns) for stat in stats]
    return digest(data.train_labels, data.test_labels, stamps)


def images_folder(data: Dataset, seed: str) -> Path:
    this_file = Path(__file__)
    name = digest(data_version(data), seed, content_digest([this_file], this_file.parent))
    return private_cache("images") / name


def load_hidden_images(data: Dataset, seed: str, folder: Path) -> HiddenImages:
    """The images for this seed, made in `folder` on first use."""
    cached_folder(folder, lambda new: _write_images(data, seed, new))
    index = json.loads((folder / "labels.json").read_text())
    train, test = index["train"], index["test"]
    whole = HiddenImages(
        [folder / name for name in train],
        list(train.values()),
        [folder / name for name in test],
        list(test.values()),
    )
    return whole.subset(MAX_TRAIN, MAX_TEST)


def _write_images(data: Dataset, seed: str, folder: Path) -> None:
    rng = random_numbers(seed, "draw")
    alias = {name: f"class_{i:02d}" for i, name in enumerate(rng.permutation(data.classes))}
    paths, labels = data.train_paths + data.test_paths, data.train_labels + data.test_labels
    pixels = map_threads(lambda path: hashlib.sha256(open_image(path).tobytes()).digest(), paths)
    in_training = set(pixels[: len(data.train_paths)])
    room = {
        ("train", name): min(MAX_TRAIN, max(1, int(TRAIN_SHARE * count)))
        for name, count in Counter(data.train_labels).items()
    } | {("test", name): MAX_TEST for name in data.classes}

    index: dict[str, dict[str, str]] = {"train": {}, "test": {}}
    jobs: list[tuple[str, Path]] = []
    for i in rng.permutation(len(paths)):
        split = "train" if i < len(data.train_paths) else "test"
        if room[split, labels[i]] and not (split == "test" and pixels[i] in in_training):
            room[split, labels[i]] -= 1
            jobs.append((paths[i], folder / f"{len(jobs):06d}.jpg"))
            index[split][jobs[-1][1].name] = alias[labels[i]]
    if len(index["test"]) < 2:
        raise DataError(
            f"{data.name} has too few test images that differ from its training images."
        )

    def write(job: tuple[str, Path]) -> None:
        source, target = job
        _perturb(open_image(source), random_numbers(seed, target.name)).save(target, quality=92)

    map_threads(write, jobs, unit="image")
    (folder / "labels.json").write_text(json.dumps(index))


def _perturb(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Trim each edge by up to 3%, perhaps mirror, and bend the grey levels a little."""
    left, top, right, bottom = (rng.uniform(0, 0.03, 4) * (image.size * 2)).astype(int).tolist()
    image = image.crop((left, top, image.width - right, image.height - bottom))
    if rng.random() < 0.5:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    curve = 255 * np.linspace(0, 1, 256) ** rng.uniform(0.9, 1.1)
    return image.point(curve.round().astype(int).tolist())
