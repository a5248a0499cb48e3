"""The three algorithms that students write, against libraries that do the same."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from autograder import reference
from scenelab import plots
from scenelab.checking.faults import ForbiddenCall
from scenelab.checking.watching import refusing_forbidden_calls
from scenelab.metrics import mean_accuracy
from tests.shipped import TASKS

generators = st.integers(0, 10**6).map(np.random.default_rng)


@given(generators, st.floats(0.01, 100), st.floats(-5, 5))
def test_a_descriptor_ignores_the_light_and_turns_with_the_patch(rng, contrast, brightness):
    patch = rng.random((12, 12))
    descriptor = reference.sift_descriptor(patch)
    assert np.allclose(reference.sift_descriptor(contrast * patch + brightness), descriptor)
    turned = np.roll(np.rot90(descriptor.reshape(4, 4, 8)), -2, axis=2)
    assert np.allclose(reference.sift_descriptor(np.rot90(patch)), turned.ravel())


def test_descriptors_of_real_patches_are_like_those_of_dsift(scenes):
    found = (plots.busiest_patch(path) for path in scenes.train_paths[::50])
    likeness = [np.corrcoef(reference.sift_descriptor(p), ours)[0, 1] for _, p, ours in found]
    assert np.median(likeness) > 0.85


@given(generators)
def test_kmeans_agrees_with_scikit_learn_from_the_same_seeds(rng):
    points = rng.normal(size=(200, 3))
    seeds = reference.fit_kmeans(points, 4, 0)
    theirs = KMeans(4, init=seeds, n_init=1, max_iter=3, tol=0).fit(points).cluster_centers_
    assert np.allclose(reference.fit_kmeans(points, 4, 3), theirs)


@given(generators)
def test_the_gradient_is_the_slope_of_the_loss(rng):
    at, rest = rng.normal(size=5), (rng.normal(size=(9, 4)), rng.choice([-1, 1], 9), 0.3)
    slopes = reference.numerical_gradient(
        lambda x: reference.hinge_loss(x[:4], x[4], *rest), at, 1e-7
    )
    assert np.allclose(np.hstack(reference.hinge_gradient(at[:4], at[4], *rest)), slopes, atol=1e-6)


def test_the_svm_from_scratch_is_within_3_points_of_the_librarys(scenes):
    words = reference.build_vocabulary(scenes.train_paths, 200)
    train, test = (reference.get_bags_of_sifts(paths, words) for paths in scenes.splits)
    ours, theirs = (
        mean_accuracy(scenes.test_labels, classify(train, scenes.train_labels, test))
        for classify in (reference.linear_classify, reference.svm_classify)
    )
    assert ours > theirs - 0.03


SET_UP = """
import cv2, numpy as np, scipy.cluster.vq as vq, scipy.optimize as optimize
from skimage import feature
from sklearn import cluster, linear_model, metrics, svm
from scenelab import sift, words
x = np.random.default_rng(0).random((48, 48), np.float32)
y, grey = np.arange(48) % 2, (255 * x).astype(np.uint8)
"""
SHORTCUTS = {
    "sift_descriptor": (
        "sift.dsift(x); feature.hog(x); feature.SIFT().detect_and_extract(x); "
        "cv2.SIFT_create().compute(grey, [cv2.KeyPoint(20, 20, 8)]); "
        "cv2.SIFT_create().detectAndCompute(grey, None)"
    ),
    "kmeans": (
        "words.kmeans(x, 2); words.nearest_words(x, x); words.closest_words(x, x, 1); "
        "cluster.k_means(x, 2); cluster.MiniBatchKMeans(2).fit(x); cluster.kmeans_plusplus(x, 2); "
        "metrics.pairwise_distances_argmin(x, x); metrics.pairwise_distances_argmin_min(x, x); "
        "vq.kmeans(x, 2); vq.kmeans2(x, x[:2]); vq.vq(x, x); "
        "cv2.kmeans(x, 2, None, (1, 3, 1), 1, 0)"
    ),
    "svm_from_scratch": (
        "svm.LinearSVC().fit(x, y); svm.SVC().fit(x, y); linear_model.SGDClassifier().fit(x, y); "
        "linear_model.SGDClassifier().partial_fit(x, y, [0, 1]); metrics.hinge_loss(y, y); "
        "linear_model.LogisticRegression().fit(x, y); optimize.minimize(abs, 1); "
        "optimize.approx_fprime([1], abs)"
    ),
}


@pytest.mark.parametrize("task", SHORTCUTS)
def test_each_library_call_that_would_do_the_task_is_refused(task):
    exec(SET_UP, names := {})
    for call in SHORTCUTS[task].split("; "):
        with pytest.raises(ForbiddenCall), refusing_forbidden_calls(reference, TASKS[task]):
            exec(call, names)
