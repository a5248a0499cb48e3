"""The classic baseline: the bag-of-words pipeline as it is usually written."""

import json
import sys

import numpy as np
from cyvlfeat.kmeans import kmeans
from cyvlfeat.sift import dsift
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.svm import LinearSVC

from scenelab.datasets import load_dataset
from scenelab.metrics import mean_accuracy


def describe(path: str) -> np.ndarray:
    image = np.asarray(Image.open(path).convert("L"), np.float32) / 255
    return dsift(image, step=10, size=6, fast=True)[1]


def histograms(images: list[np.ndarray], vocabulary: np.ndarray) -> np.ndarray:
    words = (cdist(descriptors, vocabulary).argmin(axis=1) for descriptors in images)
    return np.array([np.bincount(w, minlength=len(vocabulary)) / len(w) for w in words])


def main(name: str = "scenes") -> None:
    data = load_dataset(name)
    train, test = ([describe(p) for p in paths] for paths in (data.train_paths, data.test_paths))
    pool = np.vstack(train)
    sample = pool[np.random.default_rng(0).permutation(len(pool))[:100_000]]
    vocabulary = kmeans(sample.astype(np.float32), 200)
    svm = LinearSVC(C=10).fit(histograms(train, vocabulary), data.train_labels)
    accuracy = mean_accuracy(data.test_labels, svm.predict(histograms(test, vocabulary)))
    print(json.dumps({"dataset": data.name, "accuracy": accuracy}))


if __name__ == "__main__":
    main(*sys.argv[1:])
