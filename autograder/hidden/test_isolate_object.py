import numpy as np
from numpy.random import Generator

from autograder.exam import Exam
from autograder.hidden.plug_exam import PlugExam
from scenelab.checks import probes
from scenelab.checks.pictures import screenshot
from scenelab.checks.student import Student
from scenelab.checks.test_isolate_object import as_mask, box, expect_finds
from scenelab.metrics import overlap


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


def test_overlap_on_hidden_screenshots(student: Student, exam: Exam) -> None:
    views, truths = PlugExam(exam).screenshots()
    result = student.probe(probes.call_each, "isolate_object", [[view] for view in views])
    exam.record(float(np.mean(list(map(overlap, as_mask(result, truths.shape), truths)))))
