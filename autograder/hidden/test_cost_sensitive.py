import numpy as np
from numpy.random import Generator

from autograder import reference
from autograder.grading.exam import Exam
from autograder.hidden.plug_exam import PlugExam
from scenelab.checking.expect import as_array, expect
from scenelab.checking.student import Student
from scenelab.checks.test_cost_sensitive import classify


def test_weighted_accuracy_of_random_labels(student: Student, rng: Generator) -> None:
    weights = {f"kind {i}": float(rng.uniform(0.5, 80)) for i in rng.permutation(6)}
    true, guesses = (rng.choice(list(weights)[:count], 50) for count in (5, 6))
    predicted = np.where(rng.random(50) < 0.5, true, guesses)
    got = as_array(student.weighted_accuracy(true.tolist(), predicted.tolist(), weights), ())
    expect(
        abs(got - reference.weighted_accuracy(true.tolist(), predicted.tolist(), weights)) < 1e-3,
        "For random labels, with one class that never occurs, your weighted accuracy is off.",
        "Look each object's weight up by its true label.",
    )


def test_accuracy_on_hidden_plugs(student: Student, exam: Exam) -> None:
    plugs = PlugExam(exam)
    train, test = plugs.split(plugs.bags())
    mean = train.mean(axis=0)
    scale = np.linalg.norm(train - mean, axis=1).mean()  # so that a wide range of C does well
    labels = plugs.train_labels
    weights = {name: len(labels) / 2 / labels.count(name) for name in sorted(set(labels))}
    plugs.record(classify(student, (train - mean) / scale, labels, (test - mean) / scale, weights))
