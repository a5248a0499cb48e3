from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import as_array, expect
from scenelab.checking.roles import edge
from scenelab.checking.student import Student
from scenelab.checks.helpers.spies import observe


def run(
    student: Student,
    rng: Generator,
    objects: int = 3,
    views: int = 4,
    size: int = 6,
    classes: int = 5,
) -> dict[str, Any]:
    """What the probe saw, and under "expected" the right descriptors."""
    images, weights = rng.normal(size=(objects, views, 3, 2, 4)), rng.normal(0, 0.3, (24, size))
    seen = observe(student, "MVCNN", images, weights, classes)
    given = f"For {objects} objects of {views} views"
    seen["scores"] = as_array(seen["scores"], (objects, classes), given)
    seen["descriptors"] = as_array(seen["descriptors"], (objects, size), given)
    features = images.reshape(objects, views, -1) @ weights
    seen["expected"] = sum(np.sin(features).swapaxes(0, 1))
    return seen


def expect_pooled(seen: dict[str, Any]) -> None:
    expect(
        np.allclose(seen["descriptors"], seen["expected"], atol=1e-3),
        "An object's descriptor is not `pool` of the backbone's features of its own views.",
        "Does a reshape mix objects? (B * V, D) rows go back to (B, V, D), not (V, B, D)."
        * np.allclose(seen["descriptors"].sum(axis=0), seen["expected"].sum(axis=0), atol=1e-3),
    )


def expect_classified(seen: dict[str, Any]) -> None:
    expect(
        np.allclose(seen["scores"], as_array(seen["again"], seen["scores"].shape), atol=1e-5),
        "In evaluation mode, the same views gave different scores: dropout is still on.",
        "nn.Dropout follows the mode; F.dropout does only if given training=self.training.",
    )
    expect(
        np.allclose(seen["scores"], as_array(seen["classified"], seen["scores"].shape), atol=1e-4),
        "In evaluation mode, the scores are not self.classifier of the pooled descriptors.",
        "Pool the views' features and then classify once, with every layer in self.classifier.",
    )
    expect(np.ptp(seen["scores"], axis=0).any(), "Different objects got the same scores.")


def test_one_shared_backbone(student: Student, rng: Generator) -> None:
    seen = run(student, rng)
    expect(
        seen["keeps_backbone"] and not seen["other_weights"],
        "Your network has other weights than the given backbone's and the classifier's.",
        "Keep the very module as self.backbone, and run every view through it: make no copies.",
    )
    expect(
        seen["reaches_backbone"],
        "No gradient reaches the backbone, so it could never be fine-tuned.",
        "Freezing is for train_mvcnn: use no detach() or no_grad() here.",
    )
    expect_pooled(seen)


def test_embed_pools_each_object(student: Student, rng: Generator) -> None:
    expect_pooled(run(student, rng))


def test_dropout_in_training_only(student: Student, rng: Generator) -> None:
    expect_classified(seen := run(student, rng))
    expect(seen["drops_out"], "In training mode, your classifier has no dropout.")


def test_returns_raw_scores(student: Student, rng: Generator) -> None:
    expect_classified(seen := run(student, rng, objects=12))
    scores = seen["scores"]
    expect(
        not np.allclose(scores.sum(axis=1), 1) and not np.allclose(np.exp(scores).sum(axis=1), 1),
        "Your scores are probabilities, or their logarithms.",
        "Leave the softmax out: the cross-entropy loss applies it.",
    )
    expect(
        seen["dense"] and np.allclose(seen["last"], as_array(seen["dense"][-1], (64, 5))),
        "The scores are not what your last nn.Linear layer returns.",
    )


def test_classifier_has_a_hidden_layer(student: Student, rng: Generator) -> None:
    expect_classified(seen := run(student, rng))
    dense = seen["dense"]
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


@edge
def test_one_object_or_one_view(student: Student, rng: Generator) -> None:
    for objects, views in ((1, 1), (1, 12), (6, 1)):
        expect_pooled(run(student, rng, objects, views))
