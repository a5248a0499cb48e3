import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenelab.descriptors import MIRRORED, sift_grid
from scenelab.images import load_image, open_image
from scenelab.sift import dsift
from tests.helpers import need_library

pairs = st.one_of(st.integers(1, 7), st.tuples(st.integers(1, 7), st.integers(1, 7)))


@pytest.fixture(scope="module")
def vlfeat():
    need_library("cyvlfeat")
    from cyvlfeat.sift import dsift

    return dsift


def share_within_one(images, vlfeat, **options):
    close = []
    for image in images:
        (frames, ours), (their_frames, theirs) = dsift(image, **options), vlfeat(image, **options)
        np.testing.assert_allclose(frames, their_frames)
        assert ours.dtype == theirs.dtype
        close.append(abs(ours.astype(float) - theirs) <= 1)
    return np.concatenate(close).mean()


@pytest.mark.parametrize("fast", [True, False])
def test_matches_cyvlfeat_on_real_images(scenes, vlfeat, fast):
    images = map(load_image, scenes.train_paths[::100])
    assert share_within_one(images, vlfeat, step=10, size=6, fast=fast) >= 0.9999


@given(st.integers(30, 61), st.integers(30, 61), pairs, pairs, st.booleans(), st.booleans())
def test_matches_cyvlfeat_on_odd_sizes(vlfeat, height, width, step, size, fast, floats):
    image = np.random.default_rng(height * width).random((height, width), np.float32)
    options = {"step": step, "size": size, "fast": fast, "float_descriptors": floats}
    assert share_within_one([image], vlfeat, **options) >= 0.999


@given(st.integers(0, 99), st.floats(0.5, 200), st.floats(0, 50))
def test_ignores_brightness_and_contrast(seed, gain, offset):
    image = np.random.default_rng(seed).random((30, 40))
    plain, changed = (
        dsift(i, 3, 4, float_descriptors=True)[1] for i in (image, gain * image + offset)
    )
    np.testing.assert_allclose(plain, changed, atol=1)


def test_mirrored_order_is_that_of_a_mirrored_patch():
    patch = np.random.default_rng(0).random((13, 13))
    (plain,), (mirrored,) = (dsift(image, 1, 4)[1].astype(int) for image in (patch, patch[:, ::-1]))
    assert abs(plain[MIRRORED] - mirrored).max() <= 1


def test_small_and_flat_images():
    assert [part.shape for part in dsift(np.ones((9, 50)), size=3)] == [(0, 2), (0, 128)]
    assert not dsift(np.ones((20, 20)))[1].any()


@pytest.mark.parametrize(
    ("image", "options", "words"),
    [
        (np.ones((20, 20, 3)), {}, "grey image"),
        (np.full((20, 20), np.nan), {}, "NaN"),
        (np.ones((20, 20)), {"step": 0}, "step must be"),
        (np.ones((20, 20)), {"size": (1, 2, 3)}, "size must be"),
    ],
)
def test_bad_input_is_named(image, options, words):
    with pytest.raises(ValueError, match=words):
        dsift(image, **options)


def test_descriptors_are_remembered_until_the_file_changes(tmp_path):
    from PIL import Image

    file = tmp_path / "a.png"
    Image.effect_noise((40, 40), 50).save(file)
    first = sift_grid(file, 4, 4)
    assert sift_grid(file, 4, 4) is first
    open_image(file).rotate(90).save(file)
    assert not np.array_equal(sift_grid(file, 4, 4).descriptors, first.descriptors)
