"""Notebook 02: SIFT, k-means, bags of words and linear SVMs, in the notebook's order."""

from collections.abc import Callable, Sequence

import numpy as np

from scenelab.descriptors import sift_grid
from scenelab.images import load_image, map_images
from scenelab.parallel import map_threads
from scenelab.sift import dsift
from scenelab.words import kmeans, nearest_words


def image_gradients(patch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find how steeply the brightness rises at each pixel, and in which direction.

    gx is half of (right neighbour - left neighbour), and gy half of (below - above). On the
    border it is the whole difference to the one neighbour. ``np.gradient`` does just this.
    `patch` is an (H, W) float array. In this whole file, leave every input unchanged.

    Returns
    -------
    magnitude : (H, W) array
        The length of (gx, gy).
    angle : (H, W) array
        In radians from 0 to 2 pi: 0 points right, and pi / 2 points down.
    """
    # YOUR CODE HERE
    raise NotImplementedError("sift_descriptor: write image_gradients")


def orientation_bins(magnitude: np.ndarray, angle: np.ndarray) -> np.ndarray:
    """Share each pixel's magnitude between the two of 8 directions on either side of its angle.

    Direction j is j * 45 degrees. The nearer one gets more: 15 degrees gives 2/3 to direction 0 and
    1/3 to direction 1. After direction 7 comes direction 0 again.

    Parameters
    ----------
    magnitude, angle : (H, W) arrays
        The angle is in radians, from 0 to 2 pi with both ends included.

    Returns
    -------
    (H, W, 8) array
    """
    # YOUR CODE HERE
    raise NotImplementedError("sift_descriptor: write orientation_bins")


def cell_sums(bins: np.ndarray) -> np.ndarray:
    """Cut an (H, W, 8) array into 4 x 4 equal cells, and add up each direction in each cell.

    H and W are multiples of 4, and may differ. The result is (4, 4, 8): row, column, direction.
    """
    # YOUR CODE HERE
    raise NotImplementedError("sift_descriptor: write cell_sums")


def normalise_and_clip(values: np.ndarray) -> np.ndarray:
    """Scale a vector to unit length, lower every value above 0.2 to 0.2, and scale it again.

    `values` is a float vector of any length, with nothing negative. All zeros stay all zeros.
    """
    # YOUR CODE HERE
    raise NotImplementedError("sift_descriptor: write normalise_and_clip")


def sift_descriptor(patch: np.ndarray) -> np.ndarray:
    """Describe an (H, W) float patch by calling the four functions above. No library's SIFT or HOG.

    H and W are multiples of 4. The result is (128,): the cells row by row, each with its 8
    directions, normalised as one vector.
    """
    # YOUR CODE HERE
    raise NotImplementedError("sift_descriptor: write sift_descriptor")


def seed_centres(points: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Choose starting centres among the points by k-means++, one for each draw.

    A point's weight is its squared distance to the nearest centre chosen so far. For the first
    centre, or if every weight is 0, all weights are 1. Lay the weights end to end, and choose the
    first point whose end lies beyond ``draw * total``. Weights [1, 0, 3] end at [1, 1, 4], so a
    draw below 0.25 chooses point 0, and any other chooses point 2.

    Parameters
    ----------
    points : (N, D) float array
    draws : (K,) array
        Random numbers from 0 up to, but not including, 1. Use no others.

    Returns
    -------
    (K, D) array, in the order of choosing
    """
    # YOUR CODE HERE
    raise NotImplementedError("kmeans: write seed_centres")


def assign_points(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each of (N, D) points, the index of the nearest of (K, D) centres, as an (N,) int array.

    The distance is Euclidean. You may use SciPy's ``cdist``, not ``nearest_words`` or the like.
    """
    # YOUR CODE HERE
    raise NotImplementedError("kmeans: write assign_points")


def update_centres(points: np.ndarray, owners: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Move each centre to the mean of the points that it owns.

    A centre that owns no point moves to the worst-served point: the one farthest from its owner,
    before any centre moved. A second such centre takes the second farthest point, and so on. That
    point still counts in its owner's mean.

    Parameters
    ----------
    points : (N, D) float array
    owners : (N,) int array
        As `assign_points` returns.
    centres : (K, D) float array, with K <= N

    Returns
    -------
    (K, D) array: a new one
    """
    # YOUR CODE HERE
    raise NotImplementedError("kmeans: write update_centres")


def fit_kmeans(points: np.ndarray, k: int, iterations: int, seed: int = 0) -> np.ndarray:
    """Find (k, D) centres by calling the three functions above. No library's k-means.

    Seed with the draws ``np.random.default_rng(seed).random(k)``. Then assign and update,
    `iterations` times. With 0 iterations, the result is the seeds.
    """
    # YOUR CODE HERE
    raise NotImplementedError("kmeans: write fit_kmeans")


def build_vocabulary(image_paths: Sequence[str], vocab_size: int) -> np.ndarray:
    """Find visual words: the k-means centres of dense SIFT descriptors.

    Take descriptors from all over the images, and from images all through the list, which is often
    sorted by class. Some tens of thousands in all are plenty, so sample them or use a coarse step.
    The SIFT ``size`` is your choice (3 to 8 work well), as is the k-means: the fast ``kmeans``
    imported above, your own, scikit-learn's or cyvlfeat's.

    Parameters
    ----------
    image_paths : list of str
        Few or many images. Some may be as small as 48 x 48, with only a handful of descriptors.
    vocab_size : int

    Returns
    -------
    (vocab_size, 128) float array
        On dsift's scale of 0 to 255. Compute it afresh on each call; do not load a saved one.
    """
    # YOUR CODE HERE
    raise NotImplementedError("vocabulary: write build_vocabulary")


def get_bags_of_sifts(image_paths: Sequence[str], vocabulary: np.ndarray) -> np.ndarray:
    """Describe each image by how often each visual word occurs in it.

    1. Compute dense SIFT over the whole image, with the same ``size`` as in `build_vocabulary`.
       The step is your choice, up to 20. Smaller is slower and more accurate.
    2. Count each descriptor toward its nearest word, by Euclidean distance.
    3. Normalise the counts, so that an image's size does not matter: to unit sum, to unit length,
       or to unit sum followed by a square root.

    Parameters
    ----------
    image_paths : list of N str
        Images of any size from 48 x 48 up.
    vocabulary : (K, 128) array
        Leave it unchanged.

    Returns
    -------
    (N, K) float array
        Column j belongs to word j, and is 0 where that word does not occur. Row i depends on
        image i alone. Every value is finite, even for an image of one grey level.
    """
    # YOUR CODE HERE
    raise NotImplementedError("bags_of_sifts: write get_bags_of_sifts")


def hinge_loss(w: np.ndarray, b: float, feats: np.ndarray, signs: np.ndarray, lam: float) -> float:
    """The SVM's loss: ``lam / 2 * |w|^2``, plus the mean over the rows of ``max(0, 1 - margin)``.

    A row x with the sign y has the margin ``y * (w @ x + b)``.

    Parameters
    ----------
    w : (D,) array
    b : float
    feats : (N, D) array
    signs : (N,) array of +1 and -1
    lam : float
        Lambda, the strength of the regularisation. It does not apply to b.
    """
    # YOUR CODE HERE
    raise NotImplementedError("svm_from_scratch: write hinge_loss")


def hinge_gradient(
    w: np.ndarray, b: float, feats: np.ndarray, signs: np.ndarray, lam: float
) -> tuple[np.ndarray, float]:
    """The slopes of `hinge_loss`, by formula: a (D,) array for w, and a number for b.

    A row whose margin is 1 or more adds nothing to either.
    """
    # YOUR CODE HERE
    raise NotImplementedError("svm_from_scratch: write hinge_gradient")


def numerical_gradient(
    function: Callable[[np.ndarray], float], x: np.ndarray, h: float = 1e-5
) -> np.ndarray:
    """Measure the slopes of a function at the (D,) float array x, as a (D,) array.

    For slope j, call the function with x[j] raised by h, and with x[j] lowered by h. Divide the
    difference by 2 h.
    """
    # YOUR CODE HERE
    raise NotImplementedError("svm_from_scratch: write numerical_gradient")


def train_svm(
    feats: np.ndarray, signs: np.ndarray, lam: float, steps: int = 300, rate: float = 30.0
) -> tuple[np.ndarray, float]:
    """Find w and b by gradient descent, calling `hinge_gradient` on all rows. No library's SVM.

    Start with w and b at zero. In step t = 0, 1, ..., steps - 1, move both against their slopes,
    times ``rate * (1 - t / steps)``. The defaults suit rows of unit length, and lam up to 0.01.

    Returns
    -------
    w : (D,) array
    b : float
    """
    # YOUR CODE HERE
    raise NotImplementedError("svm_from_scratch: write train_svm")


def linear_classify(
    train_feats: np.ndarray, train_labels: Sequence[str], test_feats: np.ndarray, lam: float = 1e-4
) -> list[str]:
    """Call `train_svm` with `lam` for each class: +1 for its rows, and -1 for all the others.

    Give each row of the (M, D) `test_feats` the class with the highest ``w @ x + b``, even where
    that is negative, and return the M labels. There are two or more classes, in any order.
    """
    # YOUR CODE HERE
    raise NotImplementedError("svm_from_scratch: write linear_classify")


def svm_classify(
    train_image_feats: np.ndarray,
    train_labels: Sequence[str],
    test_image_feats: np.ndarray,
    C: float = 1.0,
) -> list[str]:
    """Train one linear SVM for each class against all the others; the highest score wins.

    A class's score is ``w @ x + b``. The highest wins even when several are positive, or none is.
    Any linear SVM solver will do, such as scikit-learn's ``LinearSVC``. Given many classes at once,
    ``SVC`` trains one machine for each *pair* of classes, which is another method.

    Parameters
    ----------
    train_image_feats : (N, D) array
        Rows of about unit length. Leave all inputs unchanged.
    train_labels : list of N str
        In any order, and of two or more classes.
    test_image_feats : (M, D) array
    C : float
        The weight of the training errors against the margin. The default is yours to tune.

    Returns
    -------
    list or array of M labels
        Label i depends on test row i and on no other test row.
    """
    # YOUR CODE HERE
    raise NotImplementedError("svm: write svm_classify")
