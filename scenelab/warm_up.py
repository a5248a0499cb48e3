"""``python -m scenelab.warm_up`` compiles every kernel, so that first use is quick."""

import numpy as np

from scenelab.distances import chi_squared, sum_of_minima
from scenelab.mixture import fit_mixture
from scenelab.sift import dsift
from scenelab.words import kmeans


def warm_up() -> None:
    image = np.eye(24)
    dsift(image, float_descriptors=True)
    descriptors = dsift(image)[1]
    kmeans(descriptors, 2, iterations=1)
    fit_mixture(descriptors, 2, iterations=1)  # starts with k-means on floats
    sum_of_minima(descriptors, descriptors)
    chi_squared(descriptors, descriptors)


if __name__ == "__main__":
    warm_up()
