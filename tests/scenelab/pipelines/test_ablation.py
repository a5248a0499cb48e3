from dataclasses import replace

import numpy as np
import pytest

from autograder import reference
from scenelab.datasets import load_dataset
from scenelab.pipelines import ablation, fisher, pyramids


@pytest.fixture(scope="module")
def data():
    return load_dataset("practice").first(5)


@pytest.fixture(scope="module")
def vocabulary(data):
    return pyramids.fine_vocabulary(data.train_paths, 20, reference)


def test_the_plain_bag_has_one_score_and_no_choice_reads_a_test_image(data, vocabulary):
    blind = replace(data, test_paths=["missing.jpg"] * len(data.test_paths))
    maps = pyramids.word_maps(data.train_paths, vocabulary)
    bags = pyramids.pyramids_of(reference, maps, len(vocabulary), 0)
    plain = ablation.validate_linear(reference, bags, data.train_labels)
    validated = ablation.Ablation(reference, blind, vocabulary, 0.7).validate()
    assigned = ablation.hard_and_soft(reference, blind, vocabulary, (10, None))
    assert validated["plain bag, linear SVM"] == plain == assigned["hard assignment"]["all"]


def test_older_notebooks_get_every_trial_with_its_predictions(data, vocabulary):
    trials = ablation.ablation(reference, data, vocabulary, 0.7)
    assert len(trials) == 10
    assert all(len(trial.predicted) == len(data.test_paths) for trial in trials.values())


def test_short_rows_keep_the_dot_products():
    train, test = np.random.default_rng(0).normal(size=(2, 6, 50))
    short_train, short_test = fisher.span_coordinates(train @ train.T, test @ train.T)
    np.testing.assert_allclose(short_train @ short_train.T, train @ train.T, atol=2e-3)
    np.testing.assert_allclose(short_test @ short_train.T, test @ train.T)
