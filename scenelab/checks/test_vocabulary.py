from pathlib import Path

import numpy as np
from numpy.random import Generator

from scenelab.checks.expect import as_array, expect
from scenelab.checks.pictures import ImageWriter, blotches, rough_stripes, stripe_word
from scenelab.checks.student import Student


def vocabulary(student: Student, paths: list[Path], size: int) -> np.ndarray:
    return as_array(student.build_vocabulary(paths, size), (size, 128), f"For vocab_size={size}")


def stripe_share(words: np.ndarray, degrees: int) -> np.ndarray:
    """For each word, the share of its energy in the orientations that such stripes have."""
    energy = np.square(words)
    return energy[:, stripe_word(degrees) > 0].sum(axis=1) / np.maximum(energy.sum(axis=1), 1e-30)


def test_one_row_per_word(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    paths = save_images(*(blotches(rng, 140, 150) for _ in range(12)))
    for size in (3, 10):
        words = vocabulary(student, paths, size)
        expect(len(np.unique(words, axis=0)) == size, "Some of your words are the same as others.")


def test_words_are_on_the_sift_scale(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    words = vocabulary(student, save_images(*(blotches(rng, 140, 140) for _ in range(12))), 4)
    length = np.median(np.linalg.norm(words, axis=1))
    expect(
        words.min() > -1 and words.max() < 256 and 200 < length < 560,
        f"Your words run from {words.min():.3g} to {words.max():.3g}, with a length of about "
        f"{length:.3g}. Means of SIFT descriptors lie within 0-255, with a length near 400.",
        "Cluster the descriptors as dsift returns them. Sums of uint8 values wrap around.",
    )


def test_words_come_from_the_images(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    for degrees, kind in ((0, "upright"), (90, "level")):
        paths = save_images(*(rough_stripes(rng, 130, 130, degrees) for _ in range(12)))
        expect(
            np.median(stripe_share(vocabulary(student, paths, 3), degrees)) > 0.8,
            f"Given only images of {kind} stripes, your words do not describe {kind} edges.",
            "Are random numbers, an unfilled array or a saved vocabulary in place of the "
            "images' descriptors?",
        )


def test_small_images(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    vocabulary(student, save_images(*(blotches(rng, 48, 48 + i) for i in range(30))), 4)


def test_samples_all_through_the_list(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    paths = save_images(*(rough_stripes(rng, 90, 90, d) for d in [0] * 12 + [90] * 12))
    found = vocabulary(student, [path for path in paths for _ in range(12)], 8)
    expect(
        min(stripe_share(found, 0).max(), stripe_share(found, 90).max()) > 0.6,
        "The first half of the list showed one texture and the second half another, "
        "but your words describe only one.",
        "Sample from images all through the list, not only the first or the last ones.",
    )
