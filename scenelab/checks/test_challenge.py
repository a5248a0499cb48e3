"""Any design is allowed, so these ask only what every working classifier can do."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import as_labels, expect, expect_inputs_unchanged
from scenelab.checking.pictures import ImageWriter, blotches, stripes
from scenelab.checking.roles import edge, form, method
from scenelab.checking.student import Student

SIDE, EACH = 96, 6
UPRIGHT, LEVEL, BLOTCHY = range(3)
LEAST_RIGHT = 0.8


def texture(rng: Generator, kind: int, height: int = SIDE, width: int = SIDE) -> np.ndarray:
    """Mirroring one leaves it in its class."""
    patches = blotches(rng, height, width)
    if kind == BLOTCHY:
        return patches
    return 0.8 * stripes(height, width, 90 * kind, rng.uniform(11, 15)) + 0.2 * patches


def training_set(
    rng: Generator, save_images: ImageWriter, names: Sequence[str]
) -> tuple[list[Path], list[str]]:
    kinds = rng.permutation(len(names) * EACH) % len(names)
    return save_images(*(texture(rng, kind) for kind in kinds)), [names[kind] for kind in kinds]


def classify(
    student: Student, train: list[Path], labels: list[str], test: list[Path]
) -> np.ndarray:
    return as_labels(student.classify_scenes(train, labels, test), len(test), labels)


def expect_tells_textures_apart(
    student: Student, rng: Generator, save_images: ImageWriter, names: Sequence[str], hint: str = ""
) -> None:
    train, labels = training_set(rng, save_images, names)
    kinds = rng.permutation(15) % len(names)
    predicted = classify(student, train, labels, save_images(*(texture(rng, k) for k in kinds)))
    truth = np.array(names)[kinds]
    if len(set(predicted)) == 1:
        hint = "Every image gets the same label. Do the features differ from image to image?"
    elif sorted(predicted) == sorted(truth):
        hint = hint or "Are the labels in the order of test_paths, and does each keep its name?"
    expect(
        np.mean(predicted == truth) >= LEAST_RIGHT,
        f"Of {len(truth)} images of upright stripes, level stripes and blotches, you label "
        f"{np.sum(predicted == truth)} correctly; {LEAST_RIGHT * len(truth):.0f} are needed.",
        hint or "Does each training image keep its label, and are test images described alike?",
    )


@method
def test_three_textures(student: Student, rng: Generator, save_images: ImageWriter) -> None:
    expect_tells_textures_apart(student, rng, save_images, ["reeds", "waves", "clouds"])


@method
def test_each_call_learns_afresh(
    student: Student, rng: Generator, save_images: ImageWriter
) -> None:
    hint = "The classes have changed names since the last call. Is a model kept between calls?"
    expect_tells_textures_apart(student, rng, save_images, ["waves", "clouds", "reeds"], hint)


@edge
def test_images_of_other_sizes_and_a_flat_one(
    student: Student, rng: Generator, save_images: ImageWriter
) -> None:
    train, labels = training_set(rng, save_images, ["reeds", "waves", "clouds"])
    images = texture(rng, UPRIGHT, 150), texture(rng, LEVEL, width=131), np.full((SIDE, SIDE), 0.5)
    classify(student, train, labels, save_images(*images))


@edge
def test_two_classes_and_one_test_image(
    student: Student, rng: Generator, save_images: ImageWriter
) -> None:
    train, labels = training_set(rng, save_images, ["reeds", "waves"])
    classify(student, train, labels, save_images(texture(rng, LEVEL)))


@form
def test_inputs_are_unchanged(student: Student, rng: Generator, save_images: ImageWriter) -> None:
    train, labels = training_set(rng, save_images, ["reeds", "waves", "clouds"])
    test = save_images(*(texture(rng, kind) for kind in range(3)))
    expect_inputs_unchanged(student, "classify_scenes", train, labels, test)
