"""Notebook 07: a scene classifier of your own design."""

from collections.abc import Sequence

import numpy as np

### BEGIN SOLUTION
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import normalize

from scenelab.descriptors import sample_descriptors
from scenelab.images import load_image
from scenelab.mixture import fit_mixture, soft_sums
from scenelab.parallel import stack_rows
from scenelab.sift import dsift

SIZES, STEP, DIMENSIONS, GAUSSIANS, PENALTY = (4, 8), 6, 62, 64, 0.3  # by cross-validation
SAMPLES, SAMPLE_STEP = 40_000, 16


def local_features(path: str, step: int) -> np.ndarray:
    """A row for each patch: its RootSIFT, and then its (y, x) from 0 to 1."""
    image = load_image(path)
    grids = [dsift(image, step, size, fast=True) for size in SIZES]
    places, sifts = map(np.vstack, zip(*grids, strict=True))
    roots = normalize(np.sqrt(sifts.astype(np.float32)))
    return np.hstack([roots, places / image.shape], dtype=np.float32)


### END SOLUTION

# Your name on the leaderboard: plain text, up to 24 characters. Left empty, you are given one.
NICKNAME = ""


def classify_scenes(
    train_paths: Sequence[str], train_labels: Sequence[str], test_paths: Sequence[str]
) -> list[str] | np.ndarray:
    """Learn from the training images, and label the test images. The method is up to you.

    The grader calls this once on hidden images: 50 training and 40 test images of each class, so
    750 and 600 of the 15 scenes. It allows 300 seconds on one core and 4 GB, for all of it.

    You may use the installed libraries, scenelab's building blocks, and your own functions from
    other notebooks, as in ``from .bag_of_words import build_vocabulary``. Those are not replaced
    if they are wrong. A call of ``scenelab.pipelines`` earns no points. Nor does loading weights
    (``scenelab.networks``, a pretrained timm model, ``torch.load``, ``torch.hub``) or a data set.
    Learn everything afresh, in each call, from the images that it is given.

    Parameters
    ----------
    train_paths : list of N str
        Images of any size from 96 x 96 up, in any order; one may be of a single grey level. The
        checks make six calls in 45 seconds, with as few as 2 classes and 6 images of each, so cap
        sizes such as a vocabulary's at what the data allows. Leave all inputs unchanged.
    train_labels : list of N str
        Neither these nor the files' names mean anything.
    test_paths : list of M str
        One or more.

    Returns
    -------
    list or array of M labels
        In the order of `test_paths`.
    """
    ### BEGIN SOLUTION
    samples = sample_descriptors(lambda p: local_features(p, SAMPLE_STEP), train_paths, SAMPLES)
    axes = PCA(DIMENSIONS).fit(samples[:, :128]).components_.T

    def shorten(rows: np.ndarray) -> np.ndarray:
        return np.hstack([rows[:, :128] @ axes, rows[:, 128:]])

    priors, means, variances = fit_mixture(shorten(samples), GAUSSIANS)

    def encode(path: str) -> np.ndarray:
        """A Fisher vector, as in notebook 04."""
        s0, s1, s2 = soft_sums(shorten(local_features(path, STEP)), priors, means, variances)
        shift = (s1 - s0 * means) / np.sqrt(variances)
        spread = ((s2 - 2 * means * s1 + s0 * means**2) / variances - s0) / np.sqrt(2)
        pulls = np.hstack([shift, spread]) / np.sqrt(priors)[:, None]
        return (np.sign(pulls) * np.sqrt(np.abs(pulls))).ravel()

    train, test = (normalize(stack_rows(encode, paths)) for paths in (train_paths, test_paths))
    return RidgeClassifier(PENALTY).fit(train, train_labels).predict(test)
    ### END SOLUTION
