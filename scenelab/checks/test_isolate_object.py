import numpy as np

from scenelab.checks.expect import as_array, expect, expect_inputs_unchanged
from scenelab.checks.pictures import screenshot
from scenelab.checks.student import Student
from scenelab.metrics import overlap


def box(top: int, left: int, height: int, width: int) -> np.ndarray:
    mask = np.zeros((160, 200), bool)
    mask[top : top + height, left : left + width] = True
    return mask


def as_mask(result: object, shape: tuple[int, ...]) -> np.ndarray:
    mask = as_array(result, shape)
    expect(np.isin(mask, (0, 1)).all(), "Your mask holds other values than True and False.")
    return mask > 0


def expect_finds(
    student: Student, image: np.ndarray, truth: np.ndarray, what: str, hint: str
) -> None:
    mask = as_mask(student.isolate_object(image), truth.shape)
    if overlap(~mask, truth) > 0.8:
        hint = "It is inside out: True belongs on the object."
    elif mask.any() and not (mask & truth).any():
        hint = "You found something else. Close the gaps, then take the contour of largest area."
    expect(
        overlap(mask, truth) > 0.8,
        f"For {what}, your mask overlaps the object by {overlap(mask, truth):.0%}.",
        hint,
    )


def test_dark_and_light_objects(student: Student) -> None:
    truth = box(40, 50, 90, 100)
    hint = "Fill the contour. Canny's thresholds are on the image's own scale: 0-255 in OpenCV."
    for grey, what in (
        (0.3, "a dark box"),
        (1.0, "a white box"),
        (0.72, "a box in the background's grey"),
    ):
        expect_finds(student, screenshot(truth, grey), truth, what, hint)


def test_leaves_out_the_buttons(student: Student) -> None:
    mask = as_mask(student.isolate_object(screenshot(box(50, 30, 80, 90), 0.3)), (160, 200))
    expect(
        not mask[:18, -40:].any(),
        "Your mask covers the toolbar's buttons.",
        "Keep only the contour that encloses the largest area.",
    )


def test_image_without_edges(student: Student) -> None:
    mask = as_mask(student.isolate_object(np.full((60, 80, 3), 0.7, np.float32)), (60, 80))
    expect(not mask.any(), "For an image of one colour, the mask is all False.")


def test_leaves_the_image_unchanged(student: Student) -> None:
    expect_inputs_unchanged(student, "isolate_object", screenshot(box(40, 40, 60, 60), 0.3))
