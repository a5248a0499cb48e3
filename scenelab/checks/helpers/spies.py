"""Probes that note how the student's functions use a classifier, dense SIFT or a network."""

from collections import defaultdict
from collections.abc import Sequence
from types import FrameType
from typing import Any

import numpy as np

from scenelab.checking.probes import standing_in
from scenelab.checking.student import Student
from scenelab.checking.watching import watching


def observe(student: Student, function: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
    """What the function's probe in `torch_probes` saw. Anything missing from its answer is None."""
    seen = student.probe(with_torch, function, *args, **kwargs)
    return defaultdict(lambda: None, seen if isinstance(seen, dict) else {})


def with_torch(code: Any, name: str, *args: Any, **kwargs: Any) -> Any:
    """Run one of `torch_probes`, so that only the process that runs it imports PyTorch."""
    from scenelab.checks.helpers import torch_probes

    return getattr(torch_probes, name)(code, *args, **kwargs)


def spy_on_classifier(
    code: Any, name: str, *args: Any, concessions: Sequence[str] = ()
) -> list[Any]:
    """A function's result, and each call that it made to the classifier passed to it first.

    A row is (its number, a class's number). The classifier knows the rows that it was trained on
    by heart, and gives any other the class that it names.
    """
    calls = []

    def classify(train_feats: Any, train_labels: Any, test_feats: Any) -> list[str]:
        train, test = np.asarray(train_feats, int), np.asarray(test_feats, int)
        calls.append([train[:, 0], list(train_labels), test[:, 0]])
        known = dict(zip(train[:, 0], train_labels, strict=False))
        return [known.get(row, f"class {guess}") for row, guess in test]

    def foreseen_score(classify: Any, feats: Any, labels: Any, *_: Any, **__: Any) -> Any:
        """What cross-validation must find, which the rows themselves tell."""
        return np.mean(np.equal([f"class {guess:.0f}" for _, guess in feats], labels)), 0.0

    function = getattr(code, name)
    with standing_in(function, dict.fromkeys(concessions, foreseen_score)):
        return [function(classify, *args), calls]


def sift_sizes(code: Any, name: str, *args: Any) -> list[int]:
    """The bin sizes with which the call runs scenelab's or cyvlfeat's dsift."""
    function = getattr(code, name)
    sizes: set[int] = set()

    def seen(called: str, frame: FrameType) -> None:
        if called in ("scenelab.dsift", "cyvlfeat.dsift"):
            sizes.update(np.ravel(frame.f_locals["size"]).astype(int).tolist())

    with watching({"dsift"}, seen):
        function(*args)
    return sorted(sizes)
