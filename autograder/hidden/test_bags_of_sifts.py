import numpy as np
from numpy.random import Generator

from autograder.grading.exam import Exam
from autograder.hidden.scene_exam import WORDS, SceneExam, linear_predictions
from scenelab.checking import probes
from scenelab.checking.expect import as_array
from scenelab.checking.faults import CheckFailed
from scenelab.checking.pictures import ImageWriter
from scenelab.checking.student import Student
from scenelab.checks.test_bags_of_sifts import bags, expect_columns, in_either_float_type


@in_either_float_type
def test_columns_in_another_order(
    student: Student, save_images: ImageWriter, rng: Generator
) -> None:
    expect_columns(student, save_images, (rng.permutation(8) % 4).tolist())


@in_either_float_type
def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    data = exam.small

    def accuracy_with(words: np.ndarray) -> float:
        train, test = (bags(student, paths, words) for paths in data.splits)
        return data.accuracy(linear_predictions(train, data.train_labels, test))

    accuracy = accuracy_with(SceneExam(exam).vocabulary())
    exam.record(accuracy)
    if not exam.earns_full_marks(accuracy):
        # The student's own words may suit their SIFT settings better; the better result counts.
        own = student.borrow("vocabulary", probes.call, "build_vocabulary", data.train_paths, WORDS)
        try:
            words = as_array(own, (WORDS, 128))
        except CheckFailed:
            return
        exam.record(max(accuracy, accuracy_with(words)))
