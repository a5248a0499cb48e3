"""``python -m scenelab.warm_up`` compiles every Numba kernel, so that first use is quick."""

import numpy as np

from scenelab.sift import dsift
from scenelab.words import kmeans


def warm_up() -> None:
    image = np.eye(24)
    dsift(image, float_descriptors=True)
    kmeans(dsift(image)[1], 2)


if __name__ == "__main__":
    warm_up()
