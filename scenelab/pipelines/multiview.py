"""One bag of words for all the views of an object."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from data_scripts.plugs import mask_file
from scenelab.datasets import Dataset
from scenelab.descriptors import sample_descriptors
from scenelab.images import load_image
from scenelab.parallel import stack_rows
from scenelab.views import dense_sift, load_views, view_files
from scenelab.words import kmeans

Detector = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
_VOCABULARY_OBJECTS = 200


def bag_encoder(
    code: Any,
    data: Dataset,
    detector: Detector = dense_sift,
    words: int = 200,
    views: int | None = None,
) -> Callable[[Sequence[str]], np.ndarray]:
    """Learn a vocabulary, and return a function from objects' folders to their histograms.

    It uses each object's first `views` views, or all of them.
    """
    isolate_object, on_object, bag_of_views = code.isolate_object, code.on_object, code.bag_of_views

    def describe(folder: str) -> list[np.ndarray]:
        return [
            np.asarray(on_object(*detector(view), np.asarray(isolate_object(view), bool)))
            for view in load_views(folder, views)
        ]

    # The same number of each class, so that the rare ones get words of their own.
    some = data.first(-(-_VOCABULARY_OBJECTS // len(data.classes))).train_paths
    vocabulary = kmeans(sample_descriptors(lambda f: np.vstack(describe(f)), some, 100_000), words)
    return partial(stack_rows, lambda f: bag_of_views(describe(f), vocabulary), unit="object")


def multiview_bow(code: Any, data: Dataset) -> Sequence[str]:
    encode = bag_encoder(code, data, words=1000)  # better than 200, by cross-validation
    train, test = map(encode, data.splits)
    return code.cost_sensitive_classify(train, data.train_labels, test, data.class_weights)


def true_mask(folder: str | Path) -> np.ndarray:
    """Where the object is in the first view of a generated plug."""
    return load_image(mask_file(view_files(folder)[0])) > 0.5


def balanced_rows(labels: Sequence[str] | np.ndarray, pick: Callable[[Any], int]) -> np.ndarray:
    """Positions in `labels` that hold each class equally often: `pick` of the classes' sizes.

    `min` drops random examples of the common classes, and `max` repeats those of the rare ones.
    """
    rng = np.random.default_rng(0)
    members = [np.flatnonzero(np.asarray(labels) == name) for name in np.unique(labels)]
    size = pick([len(rows) for rows in members])
    return np.concatenate([np.resize(rng.permutation(rows), size) for rows in members])


def plain_classify(train: Any, labels: Sequence[str], test: Any) -> list[str]:
    """A classifier with nothing to tune, for comparing features: shrunk discriminant analysis."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    priors = np.full(len(set(labels)), 1 / len(set(labels)))
    model = LinearDiscriminantAnalysis("lsqr", shrinkage=0.5, priors=priors)
    return model.fit(train, labels).predict(test).tolist()
