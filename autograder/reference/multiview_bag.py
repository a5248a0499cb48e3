"""Notebook 05: one bag of words for all the views of an object."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from scenelab.words import nearest_words


def color_histogram(image: np.ndarray, bins: int = 4) -> np.ndarray:
    """Count an image's pixels by colour.

    Cut each channel's range, 0 to 1, into `bins` equal parts; the value 1 belongs to the last.
    A pixel in parts (r, g, b) counts toward entry ``(r * bins + g) * bins + b``.

    Parameters
    ----------
    image : (H, W, 3) float array
        From 0 to 1. Leave it unchanged.
    bins : int

    Returns
    -------
    (bins**3,) float array
        It sums to 1.
    """
    ### BEGIN SOLUTION
    r, g, b = np.minimum(image * bins, bins - 1).astype(int).reshape(-1, 3).T
    return np.bincount((r * bins + g) * bins + b, minlength=bins**3) / len(r)
    ### END SOLUTION


def isolate_object(image: np.ndarray) -> np.ndarray:
    """Find the object in a screenshot, and leave out the background and the toolbars.

    1. Find edges with Canny's detector.
    2. Close small gaps in them with a morphological closing, 3 to 5 pixels wide.
    3. Fill the outer contour that encloses the largest area.

    OpenCV (which wants uint8) and scikit-image both have what you need.

    Parameters
    ----------
    image : (H, W, 3) float array
        From 0 to 1. The object can be anywhere, of any colour, and lighter or darker than the
        background. Leave it unchanged.

    Returns
    -------
    (H, W) bool array
        True on the object. All False for an image without edges.
    """
    ### BEGIN SOLUTION
    edges = cv2.Canny(cv2.convertScaleAbs(image, alpha=255), 40, 100)
    closed = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    contours, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    mask = np.zeros(edges.shape, np.uint8)
    if contours:
        cv2.drawContours(mask, [max(contours, key=cv2.contourArea)], 0, 1, cv2.FILLED)
    return mask > 0
    ### END SOLUTION


def on_object(points: np.ndarray, descriptors: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Keep the descriptors whose keypoints lie on the object, in their order.

    Parameters
    ----------
    points : (F, 2) float array
        (y, x), inside the image. Round down to get the pixel. F may be 0.
    descriptors : (F, D) array
    mask : (H, W) bool array

    Returns
    -------
    (G, D) array
    """
    ### BEGIN SOLUTION
    rows, columns = points.astype(int).T
    return descriptors[mask[rows, columns]]
    ### END SOLUTION


def bag_of_views(views: Sequence[np.ndarray], vocabulary: np.ndarray) -> np.ndarray:
    """Count the descriptors of all of an object's views in one histogram of visual words.

    Each descriptor counts once, whichever view it is from. Normalise once, at the end: to unit
    sum, to unit length, or to unit sum followed by a square root.

    Parameters
    ----------
    views : list of (F, D) arrays
        One or more. F differs from view to view, and can be 0 in any or all of them.
    vocabulary : (K, D) array
        D is 64 for SURF and 128 for SIFT. Leave all inputs unchanged.

    Returns
    -------
    (K,) float array
        All zeros if there is no descriptor at all.
    """
    ### BEGIN SOLUTION
    tally = np.bincount(nearest_words(np.concatenate(views), vocabulary), minlength=len(vocabulary))
    return np.sqrt(tally / np.maximum(tally.sum(), 1))
    ### END SOLUTION


def weighted_accuracy(
    true_labels: Sequence[str], predicted_labels: Sequence[str], class_weights: Mapping[str, float]
) -> float:
    """The weight of the objects labelled correctly, divided by the weight of all the objects.

    An object weighs what its true class does.

    Parameters
    ----------
    true_labels, predicted_labels : lists of N str
    class_weights : dict
        A weight for each class, in any order.
    """
    ### BEGIN SOLUTION
    weights = [class_weights[label] for label in true_labels]
    return float(np.average(np.equal(true_labels, predicted_labels), weights=weights))
    ### END SOLUTION


def cost_sensitive_classify(
    train_feats: np.ndarray,
    train_labels: Sequence[str],
    test_feats: np.ndarray,
    class_weights: Mapping[str, float],
    C: float = 30.0,
) -> list[str]:
    """Classify by logistic regression in which each training row weighs what its class does.

    Use the weights that you are given, not ones worked out from how rare each class is.
    scikit-learn's ``LogisticRegression`` will do; its `alpha` is 1 / C.

    Parameters
    ----------
    train_feats : (N, D) array
        Rows of about unit length. Leave all inputs unchanged.
    train_labels : list of N str
    test_feats : (M, D) array
    class_weights : dict
        A weight for each class, in any order.
    C : float
        The weight of the training errors against the penalty. The default is yours to tune.

    Returns
    -------
    list or array of M labels
    """
    ### BEGIN SOLUTION
    from sklearn.linear_model import LogisticRegression  # here, since it is slow to import

    model = LogisticRegression(alpha=1 / C, class_weight=dict(class_weights), max_iter=2000)
    return model.fit(train_feats, train_labels).predict(test_feats).tolist()
    ### END SOLUTION
