import numpy as np
import pytest
from PIL import ImageOps

from autograder import reference
from scenelab.datasets import load_dataset, load_objects
from scenelab.images import open_image
from scenelab.metrics import mean_accuracy
from scenelab.pipelines import PIPELINES, pyramids


def accuracy(name, data):
    return mean_accuracy(data.test_labels, PIPELINES[name].predict(reference, data))


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("tiny-nn", 0.22),
        ("bow-nn", 0.56),
        ("bow-svm", 0.69),
        pytest.param("pyramid", 0.82, marks=pytest.mark.slow),
    ],
)
def test_on_the_real_scenes(scenes, name, least):
    assert accuracy(name, scenes) >= least


def test_better_methods_score_better_on_practice():
    data = load_dataset("practice")
    tiny, nearest, svm, *best = (
        accuracy(name, data) for name in ("tiny-nn", "bow-nn", "bow-svm", "pyramid", "combined")
    )
    assert 2 / len(data.classes) < tiny < nearest < svm < min(best)


@pytest.mark.slow
def test_the_bag_of_views_tells_plugs_apart():
    assert accuracy("multiview-bow", load_objects("plugs").first(15)) > 0.6


def test_mirror_averaging_makes_an_image_and_its_mirror_image_alike(tmp_path):
    paths = load_dataset("practice").train_paths[::20]
    image, words = (
        open_image(paths[-1]).crop((0, 0, 158, 158)),
        pyramids.fine_vocabulary(paths, 20, reference),
    )
    image.save(tmp_path / "a.png")
    ImageOps.mirror(image).save(tmp_path / "b.png")
    rows = pyramids.pyramids(reference, sorted(tmp_path.iterdir()), words)
    before, after = (
        abs(np.subtract(*r)).sum() for r in (rows, pyramids.with_mirror_image(rows, 20))
    )
    assert after < 0.05 * before
