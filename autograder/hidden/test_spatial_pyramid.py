import numpy as np
from numpy.random import Generator

from autograder import reference
from autograder.grading.exam import Exam
from autograder.hidden.scene_exam import SceneExam
from scenelab.checking import probes
from scenelab.checking.expect import as_array, expect
from scenelab.checking.student import Student
from scenelab.checks.test_spatial_pyramid import pyramid
from scenelab.words import nearest_words


def test_any_number_of_levels(student: Student, rng: Generator) -> None:
    for levels, shape in enumerate([(208, 72), (48, 304), (128, 136)], 1):
        inputs = rng.random((150, 2)) * shape, rng.integers(1, 5, 150), shape, 6, levels
        for votes in (None, rng.random(150)):
            expected = reference.spatial_pyramid(*inputs, votes)
            expect(
                np.allclose(pyramid(student, *inputs, votes), expected, atol=1e-5),
                f"For 150 random points, shape {shape} and levels={levels}, your values are off.",
                "Do the weights follow from L, and do several points in one bin all count?",
            )


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    scenes = SceneExam(exam)
    words = scenes.vocabulary()[:100]
    images = [
        [at, nearest_words(rows, words)] for rows, at in zip(*scenes.sift_samples(), strict=True)
    ]
    result = student.probe(probes.call_each, "spatial_pyramid", images, (256, 256), len(words), 1)
    scenes.record_features(np.sqrt(abs(as_array(result, (len(images), 5 * len(words))))))
