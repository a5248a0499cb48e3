"""Notebook 02: bags of SIFT words and linear SVMs."""

from collections.abc import Sequence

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


def build_vocabulary(image_paths: Sequence[str], vocab_size: int) -> np.ndarray:
    """Find visual words: the k-means centres of dense SIFT descriptors.

    Take descriptors from all over the images, and from images all through the list, which is often
    sorted by class. Some tens of thousands in all are plenty, so sample them or use a coarse step.
    The SIFT ``size`` is your choice (3 to 8 work well), as is the k-means: ``kmeans`` above,
    scikit-learn's or cyvlfeat's.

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
