import numpy as np
from numpy.random import Generator

from scenelab.checks.expect import as_array, expect
from scenelab.checks.student import Student
from scenelab.checks.test_mvcnn import expect_pooled, run


def test_any_number_of_objects_and_views(student: Student, rng: Generator) -> None:
    for objects, views, size, classes in ((1, 1, 3, 2), (1, 12, 9, 40), (5, 5, 5, 5), (6, 1, 4, 3)):
        expect_pooled(run(student, rng, objects, views, size, classes))


def test_scores_come_from_the_classifier(student: Student, rng: Generator) -> None:
    seen = run(student, rng)
    expect(
        np.allclose(seen["scores"], as_array(seen["classified"], (3, 5)), atol=1e-4),
        "In evaluation mode, the scores are not self.classifier of the pooled descriptors.",
        "Pool the views' features and then classify once, with every layer in self.classifier.",
    )


def test_classifier_has_a_hidden_layer(student: Student, rng: Generator) -> None:
    dense = run(student, rng)["dense"]
    expect(
        isinstance(dense, list) and len(dense) >= 4,
        "Your classifier runs fewer than two nn.Linear layers.",
    )
    inputs = np.column_stack([as_array(dense[0], (64, 6)), np.ones(64)])
    outputs = as_array(dense[-1], (64, 5))
    unexplained = outputs - inputs @ np.linalg.lstsq(inputs, outputs)[0]
    expect(
        unexplained.std() > 1e-4 * outputs.std(),
        "Your dense layers together are one linear map, no better than a single layer.",
        "Put a non-linearity, such as nn.ReLU, between them.",
    )
