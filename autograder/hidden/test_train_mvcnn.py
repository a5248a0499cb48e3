import numpy as np
from numpy.random import Generator

from autograder.exam import Exam
from autograder.hidden.plug_exam import KINDS, PlugExam
from scenelab.checks.expect import as_array, expect, observe
from scenelab.checks.student import Student
from scenelab.checks.test_train_mvcnn import LABELS, expect_weighted, objects, train


def test_fine_tuning_uses_the_class_weights(student: Student) -> None:
    expect_weighted(student, [0, 12])


def test_order_is_random(student: Student, rng: Generator) -> None:
    run = train(student, objects(rng), 2, 0)
    expect(
        len(run.held_out) == 0 or np.ptp(run.held_out) >= len(run.held_out),
        "The held-out objects are neighbours in a list that is sorted by class.",
        "Draw them at random.",
    )
    expect(
        np.mean(np.diff(LABELS[run.number[run.learned]]) != 0) > 0.3,
        "The batches follow the list's order, so each holds one class.",
        "Shuffle the training objects.",
    )


def test_reports_the_held_out_accuracy(student: Student, rng: Generator) -> None:
    for noise in (1.2, 2.5):
        run = train(student, objects(rng, noise), 4, 1)
        last_guess = dict(zip(run.number, run.guess, strict=True))
        right = [last_guess[number] == LABELS[number] for number in run.held_out]
        expect(
            right and abs(run.accuracies[-1] - np.mean(right)) < 1e-3,
            'The last "accuracy" is not the share of held-out objects labelled correctly.',
            "Report it from 0 to 1, on the held-out objects and not the training ones.",
        )


def test_accuracy_on_hidden_plugs(student: Student, exam: Exam) -> None:
    plugs = PlugExam(exam)
    known, unknown = plugs.split(plugs.network_features())
    labels = np.array([KINDS.index(label) for label in plugs.train_labels])
    weights = (len(labels) / len(KINDS) / np.bincount(labels)).tolist()
    seen = observe(student, "train_mvcnn", known, labels, weights, [30, 1], unknown)
    plugs.record(
        np.array(KINDS)[as_array(seen["scores"], (len(unknown), len(KINDS))).argmax(axis=1)]
    )
