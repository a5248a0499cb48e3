import numpy as np
from numpy.random import Generator

from autograder.grading.exam import Exam
from autograder.hidden.plug_exam import PlugExam
from autograder.hidden.scene_exam import WORDS, linear_predictions
from scenelab.checking import probes
from scenelab.checking.expect import as_array, expect
from scenelab.checking.student import Student
from scenelab.checks.test_multiview_bag import expect_counts


def test_points_in_a_wide_mask(student: Student, rng: Generator) -> None:
    mask, pixels = rng.random((9, 30)) < 0.5, rng.integers((9, 30), size=(80, 2))
    descriptors = rng.random((80, 5))
    kept = student.on_object(pixels + rng.uniform(0, 0.99, (80, 2)), descriptors, mask)
    expected = descriptors[[mask[y, x] for y, x in pixels]]
    expect(
        isinstance(kept, list | np.ndarray)
        and len(kept) == len(expected)
        and np.allclose(as_array(kept, expected.shape), expected, atol=1e-5),
        "For 80 random points in a wide mask, you did not keep the right descriptors in order.",
        "A point is (y, x); round both down.",
    )


def test_any_number_of_views_and_words(student: Student, rng: Generator) -> None:
    words = rng.integers(20, 200, (30, 128)).astype(np.float32) * rng.uniform(0.3, 1.2, (30, 1))
    for count in (2, 12):
        chosen = [rng.integers(1, 28, rng.integers(2, 25)) for _ in range(count)]
        expect_counts(
            student,
            [
                (words[view] + rng.uniform(0, 3, (len(view), 128))).astype(np.uint8)
                for view in chosen
            ],
            words,
            np.bincount(np.concatenate(chosen), minlength=30),
            f"There are {count} views of uint8 descriptors, and 30 words.",
            "Use every view, the Euclidean distance in floats, and one bin for each word.",
        )


def test_accuracy_on_hidden_plugs(student: Student, exam: Exam) -> None:
    plugs = PlugExam(exam)
    parts = [[list(views)] for views in plugs.descriptors()]
    result = student.probe(probes.call_each, "bag_of_views", parts, plugs.vocabulary())
    train, test = plugs.split(as_array(result, (len(parts), WORDS)))
    mean, spread = train.mean(axis=0), train.std(axis=0) + 1e-9  # alike for every normalisation
    plugs.record(
        linear_predictions((train - mean) / spread, plugs.train_labels, (test - mean) / spread)
    )
