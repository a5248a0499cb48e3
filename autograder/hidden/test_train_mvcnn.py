import numpy as np

from autograder.grading.exam import Exam
from autograder.hidden.plug_exam import KINDS, PlugExam
from scenelab.checking.expect import as_array, expect
from scenelab.checking.student import Student
from scenelab.checks import test_train_mvcnn as public
from scenelab.checks.helpers.training_runs import observe_runs

test_learns_other_objects_labels = public.test_learns_each_objects_own_label  # on hidden numbers


@public.with_own_parts_or_stand_ins
def test_accuracy_on_hidden_plugs(student: Student, exam: Exam) -> None:
    plugs = PlugExam(exam)
    pooled = plugs.network_features().mean(axis=1, keepdims=True)  # the spies keep only one view
    known, unknown = plugs.split(pooled.repeat(2, axis=1))  # batch norm needs two rows
    labels = np.array([KINDS.index(label) for label in plugs.train_labels])
    weights = (len(labels) / len(KINDS) / np.bincount(labels)).tolist()
    (seen,) = observe_runs(
        student, known, [{"epochs": [30, 1], "queries": unknown}], labels, weights
    )
    scores = as_array(seen["scores"], (len(unknown), len(KINDS)))
    accuracy = plugs.record(np.array(KINDS)[scores.argmax(axis=1)])
    # Failing here brings in the stand-ins: a wrong MVCNN can spoil training without an error.
    expect(exam.earns_full_marks(accuracy), "The trained model is not accurate enough.")
