import numpy as np
from numpy.random import Generator

from scenelab.checks.expect import as_array, expect, observe
from scenelab.checks.pictures import ImageWriter
from scenelab.checks.student import Student
from scenelab.checks.test_deep_features import describe, quadrant_rows
from scenelab.images import IMAGENET_MEAN, IMAGENET_STD


def test_many_images_keep_their_order(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    colours = rng.random((13, 2, 2, 3))
    rows = describe(student, save_images, colours, (30, 50), side=48, batch_size=4)["rows"]
    expect(
        np.allclose(rows, quadrant_rows((colours - IMAGENET_MEAN) / IMAGENET_STD), atol=0.04),
        "For 13 images in batches of 4, row i is not image i's output, at unit length.",
        "Keep the order, and scale each row by itself.",
    )


def test_sees_all_of_a_wide_grey_image(student: Student, save_images: ImageWriter) -> None:
    image = np.zeros((40, 160))
    image[:, :50] = 1
    rows = as_array(observe(student, "deep_features", save_images(image), side=64)["rows"], (1, 12))
    greys = np.broadcast_to(np.array([5 / 8, 0])[:, None], (1, 2, 2, 3))
    expect(
        np.allclose(rows, quadrant_rows((greys - IMAGENET_MEAN) / IMAGENET_STD), atol=0.04),
        "For a wide grey image that is white at its left end, your row is off.",
        "Resize all of the image, without a crop, and give a grey one three channels.",
    )
