"""The tuned kernels against their plain formulas."""

import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import softmax
from scipy.stats import norm
from sklearn.metrics import balanced_accuracy_score

from scenelab.datasets import Dataset
from scenelab.descriptors import sample_descriptors
from scenelab.distances import chi_squared, sum_of_minima
from scenelab.metrics import mean_accuracy
from scenelab.mixture import fit_mixture, soft_sums
from scenelab.parallel import core_count, map_threads, outside_the_lock, stack_rows
from scenelab.words import closest_words, kmeans, nearest_words

rngs = st.integers(0, 10**6).map(np.random.default_rng)
BLOBS = np.array([[0.0, 0], [30, 0]])


@given(rngs, st.integers(0, 600), st.integers(1, 40), st.integers(1, 4))
def test_closest_words(rng, points, words, count):
    descriptors, vocabulary = (
        rng.integers(0, 256, (points, 16), np.uint8),
        255 * rng.random((words, 16)),
    )
    count, exact = min(count, words), cdist(descriptors, vocabulary)
    found, distances = closest_words(descriptors, vocabulary, count)
    for measured in (distances, np.take_along_axis(exact, found, 1)):
        np.testing.assert_allclose(measured, np.sort(exact)[:, :count], atol=0.01)
    assert np.array_equal(nearest_words(descriptors, vocabulary), found[:, 0])


@given(rngs, st.integers(1, 400), st.sampled_from([64, 128, 129]), st.sampled_from([1, 3, 40]))
def test_words_that_vary_along_few_axes_are_still_found_exactly(rng, words, width, count):
    axes = rng.normal(size=(rng.integers(1, 40), width))
    descriptors, vocabulary = (
        rng.normal(size=(n, len(axes))) @ axes + rng.normal(size=(n, width)) * noise
        for n, noise in ((70, rng.choice([0, 1, 30])), (words, rng.choice([0, 0.5])))
    )
    count, exact = min(count, words), cdist(descriptors, vocabulary)
    found, _ = closest_words(descriptors, vocabulary, count)
    measured = np.take_along_axis(exact, found, 1)
    np.testing.assert_allclose(measured, np.sort(exact)[:, :count], rtol=1e-5, atol=1e-4)


@given(rngs, st.sampled_from([0, 10_000]))
def test_a_tie_goes_to_the_first_word_however_far_from_zero(rng, offset):
    axes = rng.integers(0, 2, (4, 128))
    descriptors, vocabulary = (offset + rng.integers(0, 3, (n, 4)) @ axes for n in (50, 200))
    expected = cdist(descriptors, vocabulary).argmin(axis=1)
    assert np.array_equal(nearest_words(descriptors, vocabulary), expected)


def test_a_vocabulary_that_is_changed_in_place_is_read_again():
    vocabulary = np.eye(3, dtype=np.float32)
    assert nearest_words([[1, 0, 0]], vocabulary) == [0]
    vocabulary[[0, 2]] = vocabulary[[2, 0]]
    assert nearest_words([[1, 0, 0]], vocabulary) == [2]


def test_values_that_are_no_numbers_give_valid_words():
    vocabulary = np.random.default_rng(0).random((70, 128))
    descriptors, vocabulary[0] = vocabulary[:9].copy(), np.nan
    descriptors[0], descriptors[1] = np.nan, np.inf
    found = nearest_words(descriptors, vocabulary)
    assert set(found) <= set(range(70)) and found[2:].tolist() == list(range(2, 9))


@given(rngs, st.integers(1, 70), st.integers(1, 9), st.sampled_from([1, 7, 2049]))
def test_histogram_comparisons(rng, rows, columns, width):
    a, b = (rng.random((n, width)) * (rng.random((n, width)) < 0.5) for n in (rows, columns))
    x = a[:, None]
    np.testing.assert_allclose(sum_of_minima(a, a), sum_of_minima(a, a.copy()), 1e-4, 1e-6)
    np.testing.assert_allclose(sum_of_minima(a, b), np.minimum(x, b).sum(2), 1e-4, 1e-6)
    np.testing.assert_allclose(
        chi_squared(a, b), ((x - b) ** 2 / (x + b + 1e-99)).sum(2), 1e-4, 1e-6
    )


@given(rngs, st.integers(0, 1500), st.integers(1, 6))
def test_soft_sums(rng, count, k):
    points, means = rng.normal(size=(count, 3)), rng.normal(size=(k, 3))
    priors, variances = rng.dirichlet(np.ones(k)), rng.uniform(0.5, 2, (k, 3))
    q = (
        softmax(np.log(priors) + norm.logpdf(points[:, None], means, variances**0.5).sum(2), 1)
        if count
        else np.zeros((0, k))
    )
    exact = q.sum(0)[:, None], q.T @ points, q.T @ points**2
    for ours, theirs in zip(soft_sums(points, priors, means, variances), exact, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=0.05)


@given(rngs)
def test_clustering_finds_blobs(rng):
    points = rng.normal(BLOBS.repeat((300, 100), axis=0), 3)
    priors, means, _ = fit_mixture(points, 2)
    for centres in (kmeans(points, 2), means):
        assert cdist(BLOBS, centres).min(axis=1).max() < 1.5
    np.testing.assert_allclose(sorted(priors), [0.25, 0.75], atol=0.02)


def test_kmeans_ends_on_all_the_points_whatever_their_type():
    points = np.random.default_rng(0).integers(0, 256, (5000, 8), np.uint8)
    np.testing.assert_allclose(kmeans(points, 1), [points.mean(axis=0)], rtol=1e-6)
    assert np.array_equal(kmeans(points, 7), kmeans(points.astype(float), 7))


def test_a_call_that_holds_the_lock_leaves_the_process_only_among_threads():
    assert outside_the_lock(os.getpid) == os.getpid()
    ids = map_threads(lambda _: outside_the_lock(os.getpid), range(4))
    assert (os.getpid() in ids) == (core_count() == 1)


@pytest.mark.parametrize(("images", "read"), [(1500, 1500), (30_000, 2000)])
def test_a_sample_of_descriptors_reads_a_limited_share_of_the_whole_list(images, read):
    rows = sample_descriptors(lambda number: np.full((20, 1), number), range(images), 20_000)
    assert len(np.unique(rows)) == read and len(rows) >= 20_000 and rows.max() > 0.99 * images


def test_kmeans_survives_identical_points():
    assert np.array_equal(kmeans(np.ones((50, 2)), 5), np.ones((5, 2)))


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (kmeans, (np.ones((2, 3)), 5), "F >= 5"),
        (kmeans, (np.full((9, 3), np.nan), 2), "NaN"),
        (nearest_words, (np.ones((2, 3)), np.ones((3, 2))), "descriptors and"),
        (chi_squared, ([[-1]], [[1]]), "negative"),
        (mean_accuracy, (["a", "b"], ["a"]), "one prediction for each"),
    ],
)
def test_bad_input_is_named(function, arguments, words):
    with pytest.raises(ValueError, match=words):
        function(*arguments)


@given(rngs)
def test_accuracies(rng):
    true, predicted = (np.append(rng.choice(list("abc"), 20), list("abc")) for _ in range(2))
    costs = dict(zip("abc", rng.uniform(1, 80, 3), strict=True))
    assert mean_accuracy(true, predicted) == pytest.approx(balanced_accuracy_score(true, predicted))
    weighted = np.average(true == predicted, weights=[costs[label] for label in true])
    data = Dataset("made up", [], [], [], true.tolist(), weights=costs)
    assert data.weighted_accuracy(predicted) == pytest.approx(weighted)


def test_threads_keep_the_order_and_pass_errors_on(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert stack_rows(lambda i: np.array([i, -i]), range(50))[:, 0].tolist() == list(range(50))
    with pytest.raises(ZeroDivisionError):
        map_threads(lambda i: 1 / i, range(-5, 5))
