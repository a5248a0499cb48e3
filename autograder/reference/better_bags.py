"""Notebook 03: model selection, spatial pyramids, kernel codebooks, GIST and kernel SVMs."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.fft import fft2, ifft2

from scenelab.distances import chi_squared, sum_of_minima
from scenelab.metrics import mean_accuracy
from scenelab.words import closest_words

# classify(train_feats, train_labels, test_feats) returns one label for each test row.
Classifier = Callable[[np.ndarray, list[str], np.ndarray], Sequence[str]]


def cross_validate(
    classify: Classifier, feats: np.ndarray, labels: Sequence[str], folds: int = 5
) -> tuple[float, float]:
    """Estimate a classifier's accuracy from training data alone.

    Split the rows into `folds` parts, each with an equal share of every class (to within one row).
    Call `classify` once for each part: train on all the other parts, predict this one, and score
    the predictions with ``mean_accuracy``. You may shuffle, and may use ``StratifiedKFold``.

    Parameters
    ----------
    classify : function
        Such as `svm_classify`.
    feats : (N, D) array
    labels : list of N str
        Often sorted by class. Each class has at least `folds` rows.
    folds : int

    Returns
    -------
    mean, spread : float
        The mean and the standard deviation of the `folds` accuracies, from 0 to 1. Dividing by
        `folds` or by one less are both accepted.
    """
    ### BEGIN SOLUTION
    from sklearn.model_selection import StratifiedKFold  # here, since it is slow to import

    names = np.asarray(labels)
    scores = []
    for kept, held in StratifiedKFold(folds, shuffle=True, random_state=0).split(feats, names):
        predicted = classify(feats[kept], names[kept].tolist(), feats[held])
        scores.append(mean_accuracy(names[held], predicted))
    return float(np.mean(scores)), float(np.std(scores))
    ### END SOLUTION


def select_and_test(
    classify: Classifier,
    candidates: Mapping[str, tuple[np.ndarray, np.ndarray]],
    train_labels: Sequence[str],
    test_labels: Sequence[str],
) -> tuple[str, float]:
    """Choose among several kinds of feature, and report honestly how good the choice is.

    The candidate with the best mean from `cross_validate` on its training rows wins. Test rows
    play no part in the choice, and only the winner's are ever classified.

    Parameters
    ----------
    classify : function
    candidates : dict
        For each name, its (N, D) training features and its (M, D) test features.
    train_labels, test_labels : lists of N and of M str

    Returns
    -------
    name : str
    accuracy : float
        The winner's ``mean_accuracy`` on the test rows, when trained on all its training rows.
    """
    ### BEGIN SOLUTION
    means = {}
    for name, (train, _) in candidates.items():
        means[name], _ = cross_validate(classify, train, train_labels)
    best = max(means, key=lambda name: means[name])
    train, test = candidates[best]
    return best, mean_accuracy(test_labels, classify(train, list(train_labels), test))
    ### END SOLUTION


def spatial_pyramid(
    points: np.ndarray,
    words: np.ndarray,
    image_shape: tuple[int, int],
    vocab_size: int,
    levels: int = 2,
    votes: np.ndarray | None = None,
) -> np.ndarray:
    """Count one image's words in each cell of ever finer grids.

    Level l cuts the image into 2**l x 2**l equal cells. A point on a border belongs to the cell
    below it or to its right, and a point on the image's far edge to the last cell. With L levels
    above level 0, weight level 0 by 1 / 2**L and every other level l by 1 / 2**(L - l + 1).

    Parameters
    ----------
    points : (F, 2) array
        (y, x), with 0 <= y <= height and 0 <= x <= width. F may be 0. Leave all inputs unchanged.
    words : (F,) int array
    image_shape : (height, width)
    vocab_size : int
    levels : int
        L, from 0 up.
    votes : (F,) array, optional
        What each point adds to its word's count; 1 by default.

    Returns
    -------
    (vocab_size * (1 + 4 + ... + 4**L),) float array
        Level 0 first; within a level, cells row by row; within a cell, words in order. Divide all
        by the sum of the votes, so that the result sums to 1 (or is all zeros, without points).
    """
    ### BEGIN SOLUTION
    votes = np.ones(len(words)) if votes is None else votes
    parts = []
    for level in range(levels + 1):
        side = 2**level
        row = np.minimum(points[:, 0] * side / image_shape[0], side - 1).astype(int)
        column = np.minimum(points[:, 1] * side / image_shape[1], side - 1).astype(int)
        bins = (row * side + column) * vocab_size + words
        weight = 1 / 2**levels if level == 0 else 1 / 2 ** (levels - level + 1)
        parts.append(weight * np.bincount(bins, votes, side * side * vocab_size))
    return np.concatenate(parts) / max(votes.sum(), 1e-12)
    ### END SOLUTION


def kernel_codebook(
    descriptors: np.ndarray,
    vocabulary: np.ndarray,
    sigma: float,
    nearest: int = 3,
    power: float = 2,
) -> tuple[np.ndarray, np.ndarray]:
    """Share each descriptor's one vote among its nearest words.

    A word at Euclidean distance d gets a share in proportion to exp(-d**power / sigma). That can
    be too small for a float to hold, for all of a descriptor's words; the shares must be right.

    Parameters
    ----------
    descriptors : (F, D) array
        Of any number type, uint8 included. Leave all inputs unchanged.
    vocabulary : (K, D) array
    sigma : float
    nearest : int
        From 1 to K.
    power : float

    Returns
    -------
    words : (F, nearest) int array
        Nearest first.
    votes : (F, nearest) float array
        Their shares. Each row sums to 1.
    """
    ### BEGIN SOLUTION
    words, distances = closest_words(descriptors, vocabulary, nearest)
    costs = distances**power / sigma
    shares = np.exp(costs[:, :1] - costs)  # the same ratios, and the largest is 1
    return words, shares / shares.sum(axis=1, keepdims=True)
    ### END SOLUTION


def gabor_filters(side: int) -> np.ndarray:
    """Make 32 Gabor filters, at 4 scales and 8 orientations, in the frequency domain.

    Filter ``8 * s + o`` is tuned to f = 0.3 / 2**s cycles a pixel, at the angle t = o * pi / 8::

        exp(-((u - f * cos(t))**2 + (v - f * sin(t))**2) / (2 * (0.25 * f)**2))

    u runs along the columns and v down the rows, each through ``np.fft.fftfreq(side)``.

    Returns
    -------
    (32, side, side) float array
        As float32, it makes `gist` twice as fast.
    """
    ### BEGIN SOLUTION
    u = np.fft.fftfreq(side)
    v = u[:, None]
    # One value for each filter, shaped (32, 1, 1) to broadcast over the rows and columns.
    f = np.repeat(0.3 / 2 ** np.arange(4), 8)[:, None, None]
    t = np.tile(np.arange(8) * np.pi / 8, 4)[:, None, None]
    offsets = (u - f * np.cos(t)) ** 2 + (v - f * np.sin(t)) ** 2
    bank = np.exp(-offsets / (2 * (0.25 * f) ** 2))
    return bank.round(12).astype(np.float32)  # arithmetic on nearly zero floats is slow
    ### END SOLUTION


def gist(image: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """Describe an image by how strongly each filter responds in each cell of a 4 x 4 grid.

    Subtract the image's mean. A filter's response is ``ifft2(fft2(image) * filter)``, which is
    complex; its energy in a cell is the mean of its absolute value there.

    Parameters
    ----------
    image : (S, S) float array
        S is a multiple of 4. Leave all inputs unchanged.
    filters : (32, S, S) array

    Returns
    -------
    (512,) float array
        Filter by filter; within a filter, cells row by row. Not normalised.
    """
    ### BEGIN SOLUTION
    energy = np.abs(ifft2(fft2(image - image.mean()) * filters, overwrite_x=True))
    cell = len(image) // 4
    strips = energy.reshape(len(filters), 4, cell, -1).mean(axis=2)  # over each cell's rows
    return strips.reshape(-1, cell).mean(axis=1)  # and then over its columns
    ### END SOLUTION


def append_gist(histograms: np.ndarray, gists: np.ndarray, weight: float) -> np.ndarray:
    """Join two features so that GIST has a chosen share of each row.

    Parameters
    ----------
    histograms : (N, D) array
        Each row sums to 1. Leave all inputs unchanged.
    gists : (N, G) array
        On any scale. A row of zeros stays zeros.
    weight : float
        From 0 to 1.

    Returns
    -------
    (N, D + G) float array
        Each histogram times ``1 - weight``, and then its GIST, scaled to sum to `weight`.
    """
    ### BEGIN SOLUTION
    totals = np.maximum(gists.sum(axis=1, keepdims=True), 1e-12)
    return np.hstack([(1 - weight) * histograms, weight * gists / totals])
    ### END SOLUTION


def kernel_matrix(a: np.ndarray, b: np.ndarray, kind: str, sigma: float = 1.0) -> np.ndarray:
    """Measure how alike each row x of `a` is to each row y of `b`.

    ==============  ==============================================================
    "rbf"           exp(-sum((x - y)**2) / (2 * sigma**2))
    "chi2"          exp(-sum((x - y)**2 / (x + y)) / sigma); 0 / 0 counts as 0
    "intersection"  sum(min(x, y)); `sigma` is not used
    ==============  ==============================================================

    Rows can have 13,000 values, so an (N, M, D) array will not fit in memory. Loop over rows, or
    use ``chi_squared`` and ``sum_of_minima`` above, which are many times as fast.

    Parameters
    ----------
    a : (N, D) array
    b : (M, D) array
        Histograms. Leave them unchanged.
    kind : {"rbf", "chi2", "intersection"}
    sigma : float

    Returns
    -------
    (N, M) float array
    """
    ### BEGIN SOLUTION
    from sklearn.metrics import euclidean_distances

    if kind == "rbf":
        return np.exp(-euclidean_distances(a, b, squared=True) / (2 * sigma**2))
    if kind == "chi2":
        return np.exp(-chi_squared(a, b) / sigma)
    if kind == "intersection":
        return sum_of_minima(a, b)
    raise ValueError(f"There is no kernel {kind!r}.")
    ### END SOLUTION


def kernel_svm_classify(
    train_kernel: np.ndarray, train_labels: Sequence[str], test_kernel: np.ndarray, C: float = 10.0
) -> list[str]:
    """Like `svm_classify`, one SVM for each class against the rest, but on kernel values.

    ``SVC(kernel="precomputed", C=C)`` trains one such machine. The highest score wins. Given
    many classes at once, ``SVC`` compares them in pairs, which is another method.

    Parameters
    ----------
    train_kernel : (N, N) array
        Between the training images. Leave all inputs unchanged.
    train_labels : list of N str
    test_kernel : (M, N) array
        Between each test image and each training image.
    C : float

    Returns
    -------
    list or array of M labels
    """
    ### BEGIN SOLUTION
    from sklearn.svm import SVC

    from scenelab.parallel import map_threads

    def scores_of(name: str) -> np.ndarray:
        machine = SVC(kernel="precomputed", C=C).fit(train_kernel, np.equal(train_labels, name))
        return machine.decision_function(test_kernel)

    names = np.unique(train_labels)
    columns = map_threads(scores_of, names)
    return names[np.argmax(columns, axis=0)].tolist()
    ### END SOLUTION
