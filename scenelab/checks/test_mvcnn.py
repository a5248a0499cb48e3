from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checks.expect import as_array, expect, observe
from scenelab.checks.student import Student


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
    seen = observe(student, "mvcnn", images, weights, classes)
    given = f"For {objects} objects of {views} views"
    seen["scores"] = as_array(seen["scores"], (objects, classes), given)
    seen["descriptors"] = as_array(seen["descriptors"], (objects, size), given)
    features = images.reshape(objects, views, -1) @ weights
    seen["expected"] = features.max(axis=1) + features.mean(axis=1)
    return seen


def expect_pooled(seen: dict[str, Any]) -> None:
    expect(
        np.allclose(seen["descriptors"], seen["expected"], atol=1e-3),
        "An object's descriptor is not `pool` of the backbone's features of its own views.",
        "Does a reshape mix objects? (B * V, D) rows go back to (B, V, D), not to (V, B, D). "
        "Use the backbone and the pool that you are given.",
    )


def test_embed_pools_each_object(student: Student, rng: Generator) -> None:
    expect_pooled(run(student, rng))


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


def test_dropout_in_training_only(student: Student, rng: Generator) -> None:
    seen = run(student, rng)
    expect(
        np.allclose(seen["scores"], as_array(seen["again"], (3, 5)), atol=1e-5),
        "In evaluation mode, the same views gave different scores: dropout is still on.",
        "nn.Dropout follows the mode; F.dropout does only if given training=self.training.",
    )
    expect(seen["drops_out"], "In training mode, your classifier has no dropout.")


def test_returns_raw_scores(student: Student, rng: Generator) -> None:
    scores = run(student, rng, objects=12)["scores"]
    expect(
        not np.allclose(scores.sum(axis=1), 1) and not np.allclose(np.exp(scores).sum(axis=1), 1),
        "Your scores are probabilities, or their logarithms.",
        "Leave the softmax out: the cross-entropy loss applies it.",
    )
