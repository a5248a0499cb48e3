import numpy as np
from numpy.random import Generator

from autograder.grading.exam import Exam
from autograder.hidden.scene_exam import WORDS, SceneExam, linear_predictions
from scenelab.checking.pictures import ImageWriter
from scenelab.checking.student import Student
from scenelab.checks.test_vocabulary import expect_words_of_stripes, vocabulary
from scenelab.words import nearest_words


def test_words_of_other_stripes(student: Student, save_images: ImageWriter, rng: Generator) -> None:
    expect_words_of_stripes(student, save_images, rng, int(rng.choice([45, 135])))


def test_accuracy_on_hidden_images(student: Student, exam: Exam) -> None:
    data = exam.small
    found = vocabulary(student, data.train_paths, WORDS)
    counts = [
        np.bincount(nearest_words(rows, found), minlength=WORDS)
        for rows in SceneExam(exam).sift_rows()
    ]
    train, test = np.split(np.sqrt(counts), [len(data.train_paths)])
    exam.record(data.accuracy(linear_predictions(train, data.train_labels, test)))
