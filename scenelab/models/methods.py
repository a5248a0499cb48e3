"""Each pipeline in two halves: what it learns, as arrays, and how it scores new examples."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from scenelab.datasets import Dataset
from scenelab.models.classifiers import (
    Classifier,
    IntersectionSvms,
    LinearSvms,
    LongLinearSvms,
    Probabilities,
    Votes,
)
from scenelab.models.file import Arrays, Facts, Model
from scenelab.parallel import progress_bar
from scenelab.pipelines import classic, fisher, multiview, pyramids

Describe = Callable[[Sequence[str]], Any]
_AT_A_TIME = 500  # examples, when scoring


class Method(NamedTuple):
    learn: Callable[[Any, Dataset], Arrays]  # what its feature needs
    describer: Callable[[Any, Model], Describe]
    classifier: Classifier


def _nothing(code: Any, data: Dataset) -> Arrays:
    return {}


def _words(code: Any, data: Dataset) -> Arrays:
    return {"words": np.asarray(code.build_vocabulary(data.train_paths, classic.WORDS))}


def _fine_words(code: Any, data: Dataset) -> Arrays:
    return {"words": pyramids.fine_vocabulary(data.train_paths, code=code)}


def _view_words(code: Any, data: Dataset) -> Arrays:
    detector = multiview.detector_for(meshes=data.from_meshes)
    return {"words": multiview.view_vocabulary(code, data, detector, multiview.WORDS)}


def _mixture(code: Any, data: Dataset) -> Arrays:
    return fisher.FisherEncoder(code, data.train_paths).arrays()


def _tiny_images(code: Any, model: Model) -> Describe:
    return code.get_tiny_images


def _bags(code: Any, model: Model) -> Describe:
    return lambda paths: code.get_bags_of_sifts(paths, model.arrays["words"])


def _pyramids(code: Any, model: Model) -> Describe:
    return lambda paths: pyramids.pyramid_features(code, paths, model.arrays["words"])


def _combined(code: Any, model: Model) -> Describe:
    return lambda paths: pyramids.combined_features(code, paths, model.arrays["words"])


def _fisher_vectors(code: Any, model: Model) -> Describe:
    return fisher.FisherEncoder.from_arrays(code, model.arrays).encode


def _network_features(code: Any, model: Model) -> Describe:
    from scenelab.networks import DinoV2

    network = DinoV2()
    return lambda paths: code.deep_features(paths, network)


def _view_bags(code: Any, model: Model) -> Describe:
    detector = multiview.detector_for(meshes=model.facts.from_meshes)
    return lambda paths: multiview.view_bags(code, model.arrays["words"], detector, None, paths)


METHODS = {
    "tiny-nn": Method(_nothing, _tiny_images, Votes("euclidean", 1)),
    "bow-nn": Method(_words, _bags, Votes("cityblock", 5)),
    "bow-svm": Method(_words, _bags, LinearSvms()),
    "pyramid": Method(_fine_words, _pyramids, IntersectionSvms()),
    "combined": Method(_fine_words, _combined, IntersectionSvms()),
    "fisher": Method(_mixture, _fisher_vectors, LongLinearSvms(C=9)),
    "deep": Method(_nothing, _network_features, LinearSvms(C=9)),
    "multiview-bow": Method(_view_words, _view_bags, Probabilities()),
}  # and mvcnn, which learns its feature and its classifier together


def fit_model(code: Any, data: Dataset, facts: Facts) -> Model:
    if facts.pipeline not in METHODS:
        from scenelab.models.network import network_arrays

        return Model(facts, network_arrays(code, data))
    learn, describer, classifier = METHODS[facts.pipeline]
    unfinished = Model(facts, learn(code, data))
    rows = np.asarray(describer(code, unfinished)(data.train_paths), np.float32)
    kinds = np.searchsorted(facts.classes, data.train_labels)
    costs = np.array([data.class_weights[name] for name in facts.classes])
    return Model(facts, unfinished.arrays | classifier.fit(rows, kinds, costs))


def _scorer(code: Any, model: Model) -> Describe:
    if model.facts.pipeline not in METHODS:
        from scenelab.models.network import network_scorer

        return network_scorer(code, model)
    _, describer, classifier = METHODS[model.facts.pipeline]
    describe = describer(code, model)
    return lambda paths: classifier.scores(model.arrays, np.asarray(describe(paths), np.float32))


def model_scores(code: Any, model: Model, paths: Sequence[str]) -> np.ndarray:
    """A row for each example, with a column for each of the model's classes."""
    score, starts = _scorer(code, model), range(0, len(paths), _AT_A_TIME)
    return np.vstack([score(paths[i : i + _AT_A_TIME]) for i in progress_bar(starts, unit="block")])
