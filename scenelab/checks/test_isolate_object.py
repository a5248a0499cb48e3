import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import as_array, expect, expect_inputs_unchanged
from scenelab.checking.pictures import screenshot
from scenelab.checking.roles import edge, form
from scenelab.checking.student import Student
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
    elif not mask.any():
        hint = "It is empty. Canny's thresholds are on the image's own scale: 0-255 in OpenCV."
    elif not hint and 0 < mask[truth].mean() < 0.2:
        hint = "It covers little more than an outline. Fill the contour."
    expect(
        overlap(mask, truth) > 0.8,
        f"For {what}, your mask overlaps the object by {overlap(mask, truth):.0%}.",
        hint,
    )


def test_dark_and_light_objects(student: Student) -> None:
    truth = box(40, 50, 90, 100)
    for grey, what in (
        (0.3, "a dark box"),
        (1.0, "a white box"),
        (0.72, "a box in the background's grey"),
    ):
        expect_finds(student, screenshot(truth, grey), truth, what, "")


def test_leaves_out_the_buttons(student: Student) -> None:
    image = screenshot(truth := box(50, 30, 80, 90), 0.3)
    mask = as_mask(student.isolate_object(image), (160, 200))
    expect(
        not mask[:18, -40:].any(),
        "Your mask covers the toolbar's buttons.",
        "Keep only the contour that encloses the largest area.",
    )
    expect_finds(student, image, truth, "a box below a toolbar", "")


def test_follows_a_hollow_outline(student: Student) -> None:
    truth = box(25, 20, 120, 140) & ~box(25, 70, 75, 90)
    hint = "Fill the contour itself, not its bounding box or its convex hull."
    expect_finds(student, screenshot(truth, 0.35), truth, "an L-shaped object", hint)


def test_object_off_centre(student: Student, rng: Generator) -> None:
    for top, left in ((8, 8), (82, 122)):
        truth = box(top, left, 70, 70)
        hint = "The object can be anywhere: do not crop, or start from the middle."
        image = screenshot(truth, rng.uniform(0.2, 0.4))
        expect_finds(student, image, truth, "an object in a corner", hint)


def test_largest_area_not_longest_outline(student: Student) -> None:
    truth = box(25, 20, 70, 70)
    comb = box(110, 10, 5, 180)
    for left in range(10, 190, 25):
        comb |= box(110, left, 40, 5)
    hint = "Compare contours by the area that they enclose, not by their length."
    expect_finds(student, screenshot(truth | comb, 0.3), truth, "a box beside a thin ruler", hint)


def test_closes_a_gap_in_the_outline(student: Student) -> None:
    truth, image = box(40, 50, 90, 100), np.full((160, 200, 3), 0.8, np.float32)
    image[truth & ~box(44, 54, 82, 92)] = 0.05
    image[36:48, 99:101] = 0.8
    hint = "Close the edges before you look for contours."
    expect_finds(student, image, truth, "a frame with a gap of 2 pixels", hint)


@edge
def test_image_without_edges(student: Student) -> None:
    mask = as_mask(student.isolate_object(np.full((60, 80, 3), 0.7, np.float32)), (60, 80))
    expect(not mask.any(), "For an image of one colour, the mask is all False.")


@form
def test_leaves_the_image_unchanged(student: Student) -> None:
    expect_inputs_unchanged(student, "isolate_object", screenshot(box(40, 40, 60, 60), 0.3))
