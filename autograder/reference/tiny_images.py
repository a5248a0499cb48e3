"""Notebook 01: tiny images and the nearest-neighbour classifier."""

from collections.abc import Sequence

import numpy as np

from scenelab.images import load_image, map_images  # noqa: F401

### BEGIN SOLUTION
from collections import Counter

from PIL import Image
### END SOLUTION


def get_tiny_images(image_paths: Sequence[str]) -> np.ndarray:
    """Describe each image by a 16 x 16 copy of its centre.

    1. Crop the largest square at the centre of the grey image.
    2. Resize it to 16 x 16, by any method. Averaging works better than picking pixels.
    3. Flatten it row by row.
    4. Subtract its mean, and scale it to unit length. Two other common normalisations are
       accepted too: z-scores, and dividing by the largest value.

    Parameters
    ----------
    image_paths : list of N str
        Images of any size and shape; ``load_image(path)`` reads one.

    Returns
    -------
    (N, 256) float array
        Row i depends on image i alone. Every value is finite, even for an image of one grey level.
    """

    ### BEGIN SOLUTION
    def describe(image: np.ndarray) -> np.ndarray:
        side = min(image.shape)
        top, left = (image.shape[0] - side) // 2, (image.shape[1] - side) // 2
        square = image[top : top + side, left : left + side]
        tiny = np.array(Image.fromarray(square).resize((16, 16), Image.Resampling.BICUBIC)).ravel()
        tiny = tiny - tiny.mean()
        return tiny / max(np.linalg.norm(tiny), 1e-3)

    return np.array(map_images(describe, image_paths))
    ### END SOLUTION


def nearest_neighbor_classify(
    train_image_feats: np.ndarray,
    train_labels: Sequence[str],
    test_image_feats: np.ndarray,
    metric: str = "euclidean",
    k: int = 1,
) -> list[str]:
    """Give each test image the commonest label among its k nearest training images.

    Each neighbour has one vote. Where labels tie for the most votes, any of them will do. Use the
    features as they come, and leave the inputs unchanged. You may call SciPy's ``cdist`` or
    scikit-learn's ``pairwise_distances``, but write the voting yourself: a call of a ready-made
    classifier, such as ``KNeighborsClassifier``, earns no points.

    Parameters
    ----------
    train_image_feats : (N, D) array
    train_labels : list of N str
        In any order, and of any number of classes.
    test_image_feats : (M, D) array
    metric : {"euclidean", "cityblock", "cosine"}
        The distance, as SciPy names it. "cityblock" is the L1 distance.
    k : int
        From 1 to N.

    Returns
    -------
    list or array of M labels
        Label i depends on test row i and on no other test row.
    """
    ### BEGIN SOLUTION
    from sklearn.metrics import pairwise_distances_chunked  # here, since it is slow to import

    predicted = []
    for distances in pairwise_distances_chunked(
        test_image_feats, train_image_feats, metric=metric, working_memory=64
    ):
        # Nearest first, so that a tied vote goes to the label with the closest neighbour.
        for neighbours in np.argsort(distances, axis=1)[:, :k]:
            votes = Counter(train_labels[i] for i in neighbours)
            predicted.append(votes.most_common(1)[0][0])
    return predicted
    ### END SOLUTION
