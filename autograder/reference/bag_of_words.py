"""Notebook 02: SIFT, k-means, bags of words and linear SVMs, in the notebook's order."""

from collections.abc import Callable, Sequence

import numpy as np

from scenelab.descriptors import sift_grid
from scenelab.images import load_image, map_images  # noqa: F401
from scenelab.parallel import map_threads
from scenelab.sift import dsift  # noqa: F401
from scenelab.words import kmeans, nearest_words

### BEGIN SOLUTION
from scenelab.descriptors import sample_descriptors

SIFT_STEP, SIFT_SIZE = 8, 6
### END SOLUTION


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
    ### BEGIN SOLUTION
    gy, gx = np.gradient(patch)
    return np.hypot(gx, gy), np.arctan2(gy, gx) % (2 * np.pi)
    ### END SOLUTION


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
    ### BEGIN SOLUTION
    turns = angle[..., None] / (np.pi / 4) - np.arange(8)
    gaps = np.abs((turns + 4) % 8 - 4)  # to each direction, the shorter way round
    return magnitude[..., None] * np.maximum(1 - gaps, 0)
    ### END SOLUTION


def cell_sums(bins: np.ndarray) -> np.ndarray:
    """Cut an (H, W, 8) array into 4 x 4 equal cells, and add up each direction in each cell.

    H and W are multiples of 4, and may differ. The result is (4, 4, 8): row, column, direction.
    """
    ### BEGIN SOLUTION
    height, width, _ = bins.shape
    return bins.reshape(4, height // 4, 4, width // 4, 8).sum(axis=(1, 3))
    ### END SOLUTION


def normalise_and_clip(values: np.ndarray) -> np.ndarray:
    """Scale a vector to unit length, lower every value above 0.2 to 0.2, and scale it again.

    `values` is a float vector of any length, with nothing negative. All zeros stay all zeros.
    """
    ### BEGIN SOLUTION
    if not values.any():
        return np.zeros_like(values)
    clipped = np.minimum(values / np.linalg.norm(values), 0.2)
    return clipped / np.linalg.norm(clipped)
    ### END SOLUTION


def sift_descriptor(patch: np.ndarray) -> np.ndarray:
    """Describe an (H, W) float patch by calling the four functions above. No library's SIFT or HOG.

    H and W are multiples of 4. The result is (128,): the cells row by row, each with its 8
    directions, normalised as one vector.
    """
    ### BEGIN SOLUTION
    magnitude, angle = image_gradients(patch)
    cells = cell_sums(orientation_bins(magnitude, angle))
    return normalise_and_clip(cells.ravel())
    ### END SOLUTION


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
    ### BEGIN SOLUTION
    chosen: list[int] = []
    weights = np.full(len(points), np.inf)
    for draw in draws:
        ends = np.cumsum(weights if chosen and weights.any() else np.ones(len(points)))
        chosen.append(int(np.searchsorted(ends, draw * ends[-1], side="right")))
        weights = np.minimum(weights, np.square(points - points[chosen[-1]]).sum(axis=1))
    return points[chosen]
    ### END SOLUTION


def assign_points(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each of (N, D) points, the index of the nearest of (K, D) centres, as an (N,) int array.

    The distance is Euclidean. You may use SciPy's ``cdist``, not ``nearest_words`` or the like.
    """
    ### BEGIN SOLUTION
    from scipy.spatial.distance import cdist  # here, since it is slow to import

    distances = cdist(points, centres)
    return np.argmin(distances, axis=1)
    ### END SOLUTION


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
    ### BEGIN SOLUTION
    errors = np.linalg.norm(points - centres[owners], axis=1)
    worst_served = iter(np.argsort(-errors))
    moved = []
    for number in range(len(centres)):
        own = points[owners == number]
        moved.append(own.mean(axis=0) if len(own) else points[next(worst_served)])
    return np.array(moved)
    ### END SOLUTION


def fit_kmeans(points: np.ndarray, k: int, iterations: int, seed: int = 0) -> np.ndarray:
    """Find (k, D) centres by calling the three functions above. No library's k-means.

    Seed with the draws ``np.random.default_rng(seed).random(k)``. Then assign and update,
    `iterations` times. With 0 iterations, the result is the seeds.
    """
    ### BEGIN SOLUTION
    centres = seed_centres(points, np.random.default_rng(seed).random(k))
    for _ in range(iterations):
        centres = update_centres(points, assign_points(points, centres), centres)
    return centres
    ### END SOLUTION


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

    ### BEGIN SOLUTION
    def describe(path: str) -> np.ndarray:
        return sift_grid(path, SIFT_STEP, SIFT_SIZE).descriptors

    samples = sample_descriptors(describe, image_paths, max(20_000, 20 * vocab_size))
    return kmeans(samples, vocab_size)
    ### END SOLUTION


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

    ### BEGIN SOLUTION
    def describe(path: str) -> np.ndarray:
        words = nearest_words(sift_grid(path, SIFT_STEP, SIFT_SIZE).descriptors, vocabulary)
        counts = np.bincount(words, minlength=len(vocabulary))
        return np.sqrt(counts / max(len(words), 1))

    return np.array(map_threads(describe, image_paths))
    ### END SOLUTION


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
    ### BEGIN SOLUTION
    shortfalls = np.maximum(0, 1 - signs * (feats @ w + b))
    return lam / 2 * np.square(w).sum() + shortfalls.mean()
    ### END SOLUTION


def hinge_gradient(
    w: np.ndarray, b: float, feats: np.ndarray, signs: np.ndarray, lam: float
) -> tuple[np.ndarray, float]:
    """The slopes of `hinge_loss`, by formula: a (D,) array for w, and a number for b.

    A row whose margin is 1 or more adds nothing to either.
    """
    ### BEGIN SOLUTION
    is_short = signs * (feats @ w + b) < 1
    pulls = signs * is_short / len(feats)
    return lam * w - pulls @ feats, -pulls.sum()
    ### END SOLUTION


def numerical_gradient(
    function: Callable[[np.ndarray], float], x: np.ndarray, h: float = 1e-5
) -> np.ndarray:
    """Measure the slopes of a function at the (D,) float array x, as a (D,) array.

    For slope j, call the function with x[j] raised by h, and with x[j] lowered by h. Divide the
    difference by 2 h.
    """
    ### BEGIN SOLUTION
    nudges = h * np.eye(len(x))
    return np.array([function(x + nudge) - function(x - nudge) for nudge in nudges]) / (2 * h)
    ### END SOLUTION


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
    ### BEGIN SOLUTION
    w, b = np.zeros(feats.shape[1]), 0.0
    for step in range(steps):
        slope_w, slope_b = hinge_gradient(w, b, feats, signs, lam)
        size = rate * (1 - step / steps)
        w, b = w - size * slope_w, b - size * slope_b
    return w, b
    ### END SOLUTION


def linear_classify(
    train_feats: np.ndarray, train_labels: Sequence[str], test_feats: np.ndarray, lam: float = 1e-4
) -> list[str]:
    """Call `train_svm` with `lam` for each class: +1 for its rows, and -1 for all the others.

    Give each row of the (M, D) `test_feats` the class with the highest ``w @ x + b``, even where
    that is negative, and return the M labels. There are two or more classes, in any order.
    """
    ### BEGIN SOLUTION
    names, kinds = np.unique(train_labels, return_inverse=True)
    table = []
    for kind in range(len(names)):
        w, b = train_svm(train_feats, np.where(kinds == kind, 1.0, -1.0), lam)
        table.append(test_feats @ w + b)
    return names[np.argmax(table, axis=0)].tolist()
    ### END SOLUTION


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
    ### BEGIN SOLUTION
    from sklearn.svm import LinearSVC  # here, since it takes half a second to import

    labels = np.asarray(train_labels)
    classes = np.unique(labels)
    scores = np.empty((len(test_image_feats), len(classes)))
    for column, name in enumerate(classes):
        svm = LinearSVC(C=C, dual=True, tol=0.1, random_state=0)
        svm.fit(train_image_feats, labels == name)
        scores[:, column] = svm.decision_function(test_image_feats)
    return classes[scores.argmax(axis=1)].tolist()
    ### END SOLUTION
