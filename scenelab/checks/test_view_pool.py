import numpy as np

from scenelab.checks.expect import as_array, expect, expect_close, likely_cause, observe
from scenelab.checks.student import Student

FEATURES = np.array([[[1.0, -8], [3, -2]], [[5, 0], [9, -4]]])


def expect_pools(student: Student, features: np.ndarray, mode: str) -> None:
    seen, pool = observe(student, "view_pool", features, mode), getattr(np, mode)
    expect(
        seen["is_tensor"],
        f"With mode={mode!r}, you did not return one tensor.",
        "Given a dim, torch.max returns both values and indices.",
    )
    expected = pool(features, axis=1)
    given = f"For features of shape {features.shape}"
    got = as_array(seen["pooled"], expected.shape, given)
    others = (pool(features, axis=axis) for axis in range(features.ndim) if axis != 1)
    suspects = {"Is `mode` used?": features.mean(1) if mode == "max" else features.max(1)}
    for other in others:
        if other.shape == expected.shape and np.allclose(other, got):
            suspects["That pools the wrong axis: the views are axis 1."] = other
    shown = f"The features are {features.tolist()}" if features.size < 10 else given
    hint = likely_cause(got, suspects, "Pool over the views, value by value.")
    expect_close(got, expected, f"{shown}; mode={mode!r}.", hint)


def test_mean(student: Student) -> None:
    expect_pools(student, FEATURES, "mean")


def test_max(student: Student) -> None:
    expect_pools(student, FEATURES, "max")


def test_gradients_flow(student: Student) -> None:
    for mode in ("mean", "max"):
        seen = observe(student, "view_pool", FEATURES, mode)
        expect(
            seen["gradient"] is not None,
            f"With mode={mode!r}, no gradient reaches the features.",
            "Stay in PyTorch: NumPy and detach() cut the gradient off.",
        )
        expect(not seen["changed"], "view_pool changed the features, which the caller still needs.")
