from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checks.expect import as_array, expect, expect_close, likely_cause, observe
from scenelab.checks.pictures import ImageWriter
from scenelab.checks.student import Student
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


def test_prepares_the_images(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    colours = rng.random((2, 2, 2, 3))
    rows = describe(student, save_images, colours, (32, 32), side=64)["rows"]
    standard = (colours - IMAGENET_MEAN) / IMAGENET_STD
    suspects = {
        "Subtract IMAGENET_MEAN and divide by IMAGENET_STD.": quadrant_rows(colours),
        "Scale to 0-1 first.": quadrant_rows((255 * colours - IMAGENET_MEAN) / IMAGENET_STD),
        "Height and width are swapped.": quadrant_rows(standard.swapaxes(1, 2)),
    }
    expect_close(
        rows,
        quadrant_rows(standard),
        "The network returns the mean of each channel in each quadrant of its input.",
        likely_cause(rows.round(1), {hint: wrong.round(1) for hint, wrong in suspects.items()})
        or "Check the colours, their scaling, evaluation mode, and each row's length.",
        tolerance=0.02,
    )


def test_network_stays_frozen(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    seen = describe(student, save_images, rng.random((3, 2, 2, 3)), (8, 8), side=16)
    expect(
        not any(seen["training"] or []) and not seen["changed"],
        "The network ran in training mode, so its batch-norm statistics changed.",
        "Call network.eval() first.",
    )
    expect(
        not any(seen["gradients"] or []),
        "Gradients were recorded, which takes memory for nothing.",
        "Run the network inside `with torch.no_grad():`.",
    )


def test_runs_in_batches(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    colours = rng.random((7, 2, 2, 3))
    shapes = describe(student, save_images, colours, (9, 14), side=20, batch_size=3)["shapes"]
    expect(
        shapes and all(shape[0] <= 3 and shape[1:] == [3, 20, 20] for shape in shapes),
        f"With side=20 and batch_size=3, the network was given the shapes {shapes}.",
        "Give it (B, 3, side, side), with B at most batch_size.",
    )
