import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import as_array, expect, expect_close, likely_cause
from scenelab.checking.roles import edge, form
from scenelab.checking.student import Student
from scenelab.checks.helpers.spies import observe

FEATURES = np.array([[[1.0, -8], [3, -2]], [[5, 0], [9, -4]]])


def expect_pools(student: Student, rng: Generator, *shape: int) -> None:
    """The views are the same values, with offsets that add up to 0."""
    middle, offsets = rng.normal(-2, 1, shape[:1] + shape[2:]), np.arange(shape[1]) ** 2.0
    offsets = rng.permutation(offsets - sum(offsets) / len(offsets))
    features = np.stack([middle + offset for offset in offsets], axis=1)
    for mode, expected in (("mean", middle), ("max", middle + max(offsets))):
        given = f"The features have shape {shape}; mode={mode!r}."
        expect_close(pooled(student, features, mode), expected, given)


def pooled(student: Student, features: np.ndarray, mode: str) -> np.ndarray:
    seen = observe(student, "view_pool", features, mode)
    expect(
        seen["is_tensor"],
        f"With mode={mode!r}, you did not return one tensor.",
        "Given a dim, torch.max returns both values and indices." * (mode == "max"),
    )
    shape = features.shape[:1] + features.shape[2:]
    return as_array(seen["pooled"], shape, f"For features of shape {features.shape}")


def expect_example(student: Student, mode: str) -> None:
    answers = {"mean": [[2, -5], [7, -2]], "max": [[3, -2], [9, 0]]}
    over_objects = {"mean": [[3, -4], [6, -3]], "max": [[5, 0], [9, -2]]}
    got, expected = pooled(student, FEATURES, mode), answers.pop(mode)
    suspects = {
        "Is `mode` used?": answers.popitem()[1],
        "That pools the wrong axis: the views are axis 1.": over_objects[mode],
    }
    given = f"The features are {FEATURES.tolist()}; mode={mode!r}."
    expect_close(got, expected, given, likely_cause(got, suspects))


def test_mean(student: Student) -> None:
    expect_example(student, "mean")


def test_max(student: Student) -> None:
    expect_example(student, "max")


def test_gradients_flow(student: Student) -> None:
    for mode in ("mean", "max"):
        expect_example(student, mode)
        expect(
            observe(student, "view_pool", FEATURES, mode)["gradient"] is not None,
            f"With mode={mode!r}, no gradient reaches the features.",
            "Stay in PyTorch: NumPy and detach() cut the gradient off.",
        )


def test_feature_maps(student: Student, rng: Generator) -> None:
    expect_pools(student, rng, 2, 3, 4, 5, 6)


@edge
def test_one_object_or_one_view(student: Student, rng: Generator) -> None:
    for shape in ((1, 3, 5), (3, 1, 5), (1, 1, 1), (3, 5)):
        expect_pools(student, rng, *shape)


@form
def test_leaves_the_features_unchanged(student: Student) -> None:
    for mode in ("mean", "max"):
        changed = observe(student, "view_pool", FEATURES, mode)["changed"]
        expect(not changed, "view_pool changed the features, which the caller still needs.")
