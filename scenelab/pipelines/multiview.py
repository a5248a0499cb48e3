"""One bag of words for all the views of an object."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from data_scripts.plugs import mask_file
from scenelab.datasets import Dataset
from scenelab.descriptors import sample_descriptors
from scenelab.images import load_image
from scenelab.parallel import stack_rows
from scenelab.pipelines.costs import centre_and_spread, cheapest_c
from scenelab.views import dense_sift, load_views, sift_with_height, surf, view_files
from scenelab.words import kmeans

Detector = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
WORDS = 1000  # better than 200, by cross-validation
_VOCABULARY_OBJECTS = 200
_MARGIN = 4  # pixels
_PREFIX = "class "


def _near(mask: np.ndarray) -> tuple[slice, slice]:
    """The rows and the columns around the object."""
    if not mask.any():
        return slice(None), slice(None)
    ys, xs = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    rows, columns = (slice(max(0, at[0] - _MARGIN), at[-1] + 1 + _MARGIN) for at in (ys, xs))
    return rows, columns


def _describer(
    code: Any, detector: Detector, views: int | None
) -> Callable[[str], list[np.ndarray]]:
    isolate_object, on_object = code.isolate_object, code.on_object

    def describe(view: np.ndarray) -> np.ndarray:
        mask = np.asarray(isolate_object(view), bool)
        if detector is surf:  # whose search is slow, and has no grid to keep to
            box = _near(mask)
            view, mask = view[box], mask[box]
        return np.asarray(on_object(*detector(view), mask))

    return lambda folder: [describe(view) for view in load_views(folder, views)]


def view_vocabulary(
    code: Any, data: Dataset, detector: Detector, words: int, views: int | None = None
) -> np.ndarray:
    describe = _describer(code, detector, views)
    # The same number of each class, so that the rare ones get words of their own.
    some = data.first(-(-_VOCABULARY_OBJECTS // len(data.classes))).train_paths
    samples = sample_descriptors(lambda folder: np.vstack(describe(folder)), some, 100_000)
    return kmeans(samples, min(words, len(samples)))


def view_bags(
    code: Any,
    vocabulary: np.ndarray,
    detector: Detector,
    views: int | None,
    folders: Sequence[str],
) -> np.ndarray:
    describe, bag_of_views = _describer(code, detector, views), code.bag_of_views
    return stack_rows(lambda f: bag_of_views(describe(f), vocabulary), folders, unit="object")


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
    vocabulary = view_vocabulary(code, data, detector, words, views)
    return partial(view_bags, code, vocabulary, detector, views)


def without_masks(code: Any) -> Any:
    """The same solution, but that all of a view counts as the object."""
    return SimpleNamespace(
        isolate_object=lambda view: np.ones(view.shape[:2], bool),
        on_object=code.on_object,
        bag_of_views=code.bag_of_views,
    )


def detector_for(*, meshes: bool) -> Detector:
    """A rendered mesh stands upright, so a patch's height says something."""
    return sift_with_height if meshes else dense_sift


def multiview_bow(code: Any, data: Dataset) -> Sequence[str]:
    encode = bag_encoder(code, data, detector_for(meshes=data.from_meshes), WORDS)
    train, test = map(encode, data.splits)
    # scikit-learn reads a label such as "1" as a number when it looks up the class's weight.
    labels = [_PREFIX + label for label in data.train_labels]
    weights = {_PREFIX + name: weight for name, weight in data.class_weights.items()}

    def classify(*rows_and_labels: Any, **options: float) -> Any:
        return code.cost_sensitive_classify(*rows_and_labels, weights, **options)

    options = {}
    if data.weights and "C" in inspect.signature(code.cost_sensitive_classify).parameters:
        centre, spread = centre_and_spread(train)
        train, test = ((rows - centre) / spread for rows in (train, test))
        costs = np.array([weights[label] for label in labels])
        options["C"] = cheapest_c(classify, train, np.array(labels), costs)
    return [str(label).removeprefix(_PREFIX) for label in classify(train, labels, test, **options)]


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
