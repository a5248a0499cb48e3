import numpy as np
from numpy.random import Generator

from autograder.grading.exam import Exam
from autograder.hidden.plug_exam import PlugExam
from scenelab.checking import probes
from scenelab.checking.pictures import screenshot
from scenelab.checking.student import Student
from scenelab.checks.test_isolate_object import as_mask, box, expect_finds
from scenelab.metrics import overlap


def test_another_object(student: Student, rng: Generator) -> None:
    truth = box(*rng.integers((25, 10, 70, 70), (60, 80, 95, 110)))
    expect_finds(student, screenshot(truth, rng.uniform(0.2, 0.4)), truth, "a box", "")


def test_overlap_on_hidden_screenshots(student: Student, exam: Exam) -> None:
    views, truths = PlugExam(exam).screenshots()
    result = student.probe(probes.call_each, "isolate_object", [[view] for view in views])
    exam.record(
        float(np.mean(list(map(overlap, as_mask(result, truths.shape), truths, strict=True))))
    )
