from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import as_array, expect, expect_close, relative_difference
from scenelab.checking.pictures import ImageWriter
from scenelab.checking.roles import edge
from scenelab.checking.student import Student
from scenelab.checks.helpers.spies import observe
from scenelab.images import IMAGENET_MEAN, IMAGENET_STD


def quadrant_rows(colours: np.ndarray) -> np.ndarray:
    """What the stand-in network makes of (N, 2, 2, 3) quadrants, at unit length."""
    rows = np.moveaxis(colours, 3, 1).reshape(len(colours), 12)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def describe(
    student: Student, save: ImageWriter, colours: np.ndarray, shape: tuple[int, int], **options: int
) -> dict[str, Any]:
    """Run on images of four flat quadrants, each of this shape."""
    paths = save(*(image.repeat(shape[0], 0).repeat(shape[1], 1) for image in colours))
    seen = observe(student, "deep_features", paths, **options)
    seen["rows"] = as_array(seen["rows"], (len(paths), 12), f"For {len(paths)} images")
    return seen


def expect_rows(
    student: Student, save_images: ImageWriter, rng: Generator, count: int = 2, **options: int
) -> dict[str, Any]:
    colours = rng.random((count, 2, 2, 3))
    seen = describe(student, save_images, colours, (30, 50), side=64, **options)
    expect(
        not any(seen["training"] or []) and not seen["changed"],
        "The network ran in training mode, so its batch-norm statistics changed.",
        "Call network.eval() first.",
    )
    largest = max(seen["largest"] or [0])
    expect(largest < 20, f"The network's inputs reach {largest:.0f}.", "Scale to 0-1 first.")
    standard = (colours - IMAGENET_MEAN) / IMAGENET_STD
    suspects = {
        "Subtract IMAGENET_MEAN and divide by IMAGENET_STD.": quadrant_rows(colours),
        "Height and width are swapped.": quadrant_rows(standard.swapaxes(1, 2)),
        "Scale each row to unit length.": np.moveaxis(standard, 3, 1).reshape(count, 12),
    }
    fitting = [
        cause
        for cause, wrong in suspects.items()
        if relative_difference(seen["rows"], wrong) < 0.05
    ]
    expect_close(
        seen["rows"],
        quadrant_rows(standard),
        "The network returns the mean of each channel in each quadrant of its input.",
        *fitting * (len(fitting) == 1),
        tolerance=0.02,
    )
    expected = abs(standard).max()
    expect(
        0.8 < largest / expected < 1.4,
        f"The network's inputs reach {largest:.2f}; standardised, they reach {expected:.2f}.",
    )
    return seen


def test_prepares_the_images(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    expect_rows(student, save_images, rng)


def test_many_images_keep_their_order(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    shapes = expect_rows(student, save_images, rng, 7, batch_size=3)["shapes"]
    expect(
        all(shape[1:] == [3, 64, 64] for shape in shapes),
        f"With side=64, the network got {shapes}.",
    )


def test_sees_all_of_a_wide_grey_image(student: Student, save_images: ImageWriter) -> None:
    image = np.zeros((40, 160))
    image[:, :50] = 1
    rows = as_array(
        observe(student, "deep_features", save_images(image, image), side=64)["rows"], (2, 12)
    )
    greys = np.broadcast_to(np.array([5 / 8, 0])[:, None], (1, 2, 2, 3))
    expect(
        np.allclose(rows, quadrant_rows((greys - IMAGENET_MEAN) / IMAGENET_STD), atol=0.04),
        "For a wide grey image that is white at its left end, your row is off.",
        "Resize all of the image, without a crop, and give a grey one three channels.",
    )


@edge
def test_light_on_memory(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    seen = describe(student, save_images, rng.random((7, 2, 2, 3)), (9, 14), side=20, batch_size=3)
    sizes = [shape[0] for shape in seen["shapes"] or []]
    expect(
        max(sizes, default=0) <= 3, f"Give the network at most batch_size=3 images, not {sizes}."
    )
    expect(
        not any(seen["gradients"] or []),
        "Gradients were recorded, which takes memory for nothing.",
        "Run the network inside `with torch.no_grad():`.",
    )


@edge
def test_would_run_on_a_gpu(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    seen = describe(student, save_images, rng.random((1, 2, 2, 3)), (8, 8), side=16)
    expect(all(seen["on_device"] or []), "The network or its batch never reached best_device().")
