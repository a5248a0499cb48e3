"""Notebook 07: a scene classifier of your own design."""

from collections.abc import Sequence

import numpy as np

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
    # YOUR CODE HERE
    raise NotImplementedError("challenge: write classify_scenes")
