"""Images and folders as users really bring them."""

import numpy as np
import pytest
from PIL import Image

from scenelab.datasets import load_dataset, load_objects
from scenelab.errors import DataError
from scenelab.images import MAX_SIDE, load_image
from scenelab.views import stack_views

RAMP = np.add.outer(np.arange(40), 3 * np.arange(60)).astype(np.uint8)


def put(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(RAMP).save(root / name, "PNG")


def test_every_kind_of_file_reads_alike(tmp_path):
    grey, turned = Image.fromarray(RAMP), Image.Exif()
    turned[0x0112] = 6
    grey.convert("RGB").save(tmp_path / "colour.PNG")
    grey.convert("RGBA").save(tmp_path / "alpha.png")
    grey.convert("P").save(tmp_path / "palette.gif")
    grey.convert("CMYK").save(tmp_path / "print.jpg", quality=98)
    Image.fromarray(RAMP.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    Image.fromarray(RAMP.astype(np.uint16) * 257).save(tmp_path / "deep.tif")
    grey.rotate(90, expand=True).save(tmp_path / "turned.JPG", exif=turned, quality=98)
    for file in tmp_path.iterdir():
        np.testing.assert_allclose(load_image(file), RAMP / 255, atol=0.02, err_msg=file.name)


def test_transparency_is_white_and_photos_are_shrunk(tmp_path):
    Image.new("RGBA", (9, 9)).save(tmp_path / "clear.png")
    Image.new("RGB", (4000, 3000)).save(tmp_path / "photo.jpg")
    assert load_image(tmp_path / "clear.png").min() == 1
    assert load_image(tmp_path / "photo.jpg").shape == (MAX_SIDE * 3 // 4, MAX_SIDE)


@pytest.mark.parametrize("kept", [0, 100])
def test_an_unreadable_image_is_named(tmp_path, kept):
    Image.effect_noise((60, 60), 50).save(file := tmp_path / "cut.png")
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(DataError, match=r"cut\.png"):
        load_image(file)


@pytest.mark.parametrize(
    "pattern",
    ["{c}/{n}", "wrapper/{c}/{n}", "{s}/{c}/{n}", "{c}/{s}/{n}", "photos/{S}/{c}/more/{n}"],
)
def test_layouts(tmp_path, pattern):
    for c in ("café", "dog"):
        for n, s in (("1.png", "train"), ("2.PNG", "train"), ("3.JPG", "test")):
            put(tmp_path, pattern.format(c=c, n=n, s=s, S=s.title()))
    for folder in [tmp_path, *(path for path in tmp_path.rglob("*") if path.is_dir())]:
        for stray in (".DS_Store", "._1.png", "notes.txt"):
            (folder / stray).write_text("not an image")
    put(tmp_path, "__MACOSX/dog/1.png")
    data = load_dataset(str(tmp_path))
    assert (data.train_labels, data.test_labels) == (["café"] * 2 + ["dog"] * 2, ["café", "dog"])
    assert not set(data.train_paths) & set(data.test_paths)


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["1.png", "2.png"], "two or more classes"),
        (["a/1.png", "b/1.png", "b/2.png"], "two examples at least"),
        (["train/a/1.png", "train/b/1.png", "test/c/1.png"], "none for training"),
    ],
)
def test_an_unusable_folder_says_why(tmp_path, names, words):
    put(tmp_path, *names)
    with pytest.raises(DataError, match=words):
        load_dataset(str(tmp_path))


def test_missing_scenes_are_never_replaced(empty_data):
    with pytest.raises(DataError, match="scenelab data scenes"):
        load_dataset("scenes")


def test_objects_with_differing_numbers_of_views(tmp_path):
    put(tmp_path, *(f"{c}/o{o}/{v}.png" for c in "ab" for o in range(1, 4) for v in range(o)))
    data = load_objects(str(tmp_path))
    assert stack_views(data.train_paths + data.test_paths, 32).shape == (6, 3, 3, 32, 32)
