"""Data as it is published gives what its clean twin gives."""

import json
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from autograder import reference
from data_scripts import plugs
from scenelab.datasets import load_dataset, load_objects
from scenelab.errors import DataError
from scenelab.images import load_image, open_image
from scenelab.objects import flat_objects, view_files
from scenelab.pipelines import PIPELINES
from scenelab.survey import survey
from tests.helpers import scenelab

CLASSES = ("plain", "vented")
SPLITS = ("train", "train", "train", "test")
VIEWS = 3
CLEAN = "{s}/{c}/{c}_{o:04}/{v}.png"


def put(file, pixels):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(file)


@pytest.fixture(scope="module")
def parts():
    rng = np.random.default_rng(0)
    return {
        (c, o): plugs.screenshots(c, rng)[0][:VIEWS, ::2, ::2]
        for c in CLASSES
        for o in range(len(SPLITS))
    }


def lay_out(folder, parts, pattern, *companions):
    """The views are numbered 9, 10 and 11, which sort wrongly as text."""
    for (c, o), views in parts.items():
        for v, view in enumerate(views, 9):
            fields = {"c": c, "n": CLASSES.index(c) + 1, "o": o, "s": SPLITS[o], "v": v}
            fields["side"] = ("back", "front", "top")[v - 9]
            put(folder / pattern.format(**fields), view)
            for companion in companions:
                put(folder / companion.format(**fields), view[..., 0] > 128)
    return load_objects(str(folder))


def contents(data):
    """All that a pipeline sees."""
    kinds = [data.classes.index(label) for label in data.train_labels + data.test_labels]
    paths = data.train_paths + data.test_paths
    return kinds, [[open_image(file).tobytes() for file in view_files(path)] for path in paths]


@pytest.mark.parametrize(
    "patterns",
    [
        ["{c}/{s}/{c}_{o:04}.obj.shaded_v{v:03}.png"],
        ["{c}/{s}/{c}_{o:04}_{v:03}.png"],
        ["{s}/{c}/{c}-{o}-view{v}.PNG"],
        ["{s}/{c}/{c}{o}.{v}.png"],
        ["{s}/{c}/part {o} ({v}).png"],
        ["{s}/{c}/cam_{v}_obj_{o}.png"],
        ["{s}/{c}/{o}_{side}.png"],
        ["{s}/{n}/{o}/{v}.png"],
        [CLEAN, "{s}/{c}/{c}_{o:04}/masks/{v}.png", "{s}/{c}/{c}_{o:04}/Maps/{v}.png"],
        [CLEAN, "{s}/{c}/{c}_{o:04}/{v}_mask.png", "{s}/{c}/{c}_{o:04}/depth{v}.png"],
        ["{s}/{c}/{o}/rgb/{v}.png", "{s}/{c}/{o}/depth_maps/{v}.png"],
        ["{s}/{c}/{o}_v{v}.png", "{s}/{c}/{o}_v{v}-normal.png", "{s}/{c}/masks/{o}_v{v}.png"],
        ["images/{s}/{c}/{o}/{v}.png", "masks/{s}/{c}/{o}/{v}.png"],
        ["{s}/{c}/mask_{o}/mask_{o}_{v}.png"],
    ],
    ids=lambda patterns: patterns[-1],
)
def test_objects_read_like_their_clean_twin(tmp_path, parts, patterns):
    data = lay_out(tmp_path / "published", parts, *patterns)
    assert contents(data) == contents(lay_out(tmp_path / "clean", parts, CLEAN))
    remarks = "\n".join(survey(data, of_objects=True))
    assert f"Views an object: {VIEWS}" in remarks and "(3 + 1)" in remarks
    passed = len(parts) * VIEWS * (len(patterns) - 1)
    assert (f"Passed over {passed} files" in remarks) == bool(passed)


def test_flat_views_in_numbered_classes_get_the_labels_of_their_clean_twin(tmp_path, parts):
    clean = lay_out(tmp_path / "clean", parts, CLEAN)
    numbered = lay_out(tmp_path / "flat", parts, "{n}/{s}/{c}_{o:04}.obj.shaded_v{v:03}.png")
    by_name, by_number = (
        PIPELINES["multiview-bow"].predict(reference, data) for data in (clean, numbered)
    )
    assert [CLASSES[int(number) - 1] for number in by_number] == by_name


@pytest.mark.parametrize(
    ("patterns", "words"),
    [
        (["{s}/{c}/img_{o}{v:02}.png"], "not clear which images"),
        (["{s}/{c}/{o}{v:02}.png"], "does not tell which view"),
        ([CLEAN, "{s}/{c}/{o}_v{v}.png"], "both images and folders"),
        ([CLEAN, "{s}/{c}/{c}_{o:04}/extra/{v}.png"], "also extra/"),
        (["{s}/{c}/{o}/rgb/{v}.png", "{s}/{c}/{o}/thermal/{v}.png"], "objects or kinds"),
    ],
)
def test_an_ambiguous_layout_says_why(tmp_path, parts, patterns, words):
    with pytest.raises(DataError, match=words):
        lay_out(tmp_path, parts, *patterns)


@given(
    st.sets(st.from_regex(r"[b-h]{1,4}_?\d{0,3}", fullmatch=True), min_size=1, max_size=4),
    st.sampled_from(["_v{:03}", "_{}", "-view{}", ".{:02}", " ({})"]),
    st.integers(1, 12),
)
def test_numbered_files_group_by_object_and_in_order(tmp_path_factory, names, mark, count):
    folder = tmp_path_factory.mktemp("flat")
    objects = [[folder / f"{name}{mark.format(v)}.png" for v in range(count)] for name in names]
    for file in (file for views in objects for file in views):
        file.touch()
    assert sorted(flat_objects(folder).values()) == sorted(objects)


def heic(file, grey):
    pillow_heif.from_pillow(Image.fromarray(grey).convert("RGB")).save(file, quality=-1, chroma=444)


def coloured(values):
    return np.dstack([values] * 3)


KINDS = {
    "unit.tif": lambda file, grey: tifffile.imwrite(file, grey / np.float32(255)),
    "double.tiff": lambda file, grey: tifffile.imwrite(file, grey / 255, compression="zlib"),
    "levels.tif": lambda file, grey: tifffile.imwrite(file, grey.astype(np.float32)),
    "float_colour.tif": lambda file, grey: tifffile.imwrite(
        file, coloured(grey / np.float32(255)), photometric="rgb"
    ),
    "low.tif": lambda file, grey: tifffile.imwrite(file, grey.astype(np.uint16)),
    "low_colour.TIF": lambda file, grey: tifffile.imwrite(file, coloured(grey.astype(">u2"))),
    "low.png": lambda file, grey: put(file, grey.astype(np.uint16)),
    "twelve.tif": lambda file, grey: put(file, (grey * (4095 / 255)).round().astype(np.uint16)),
    "full.tif": lambda file, grey: put(file, grey.astype(np.uint16) * 257),
    "plain.tif": put,
    "photo.HEIC": heic,
}


@pytest.mark.parametrize("kind", KINDS)
def test_images_score_like_their_clean_twin(tmp_path, kind):
    clean = load_dataset("practice").first(3)
    for split, paths in zip(("train", "test"), clean.splits, strict=True):
        for number, path in enumerate(map(Path, paths)):
            (folder := tmp_path / split / path.parent.name).mkdir(parents=True, exist_ok=True)
            KINDS[kind](folder / f"{number:02}_{kind}", np.asarray(open_image(path)))
    data = load_dataset(str(tmp_path))
    for own, twin in zip(data.train_paths, clean.train_paths, strict=True):
        np.testing.assert_allclose(load_image(own), load_image(twin), atol=1.1 / 255)
    predicted, expected = (PIPELINES["tiny-nn"].predict(reference, each) for each in (data, clean))
    assert predicted == expected


def test_deep_colours_keep_their_order(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.full((8, 8, 3), (65535, 0, 13107), np.uint16))
    np.testing.assert_allclose(load_image(tmp_path / "a.tif", color=True)[0, 0], [1, 0, 0.2])


@pytest.mark.parametrize("values", [[-1, 1], [0, np.nan], [0, 1e9]])
def test_values_on_no_usual_scale_are_refused(tmp_path, values):
    tifffile.imwrite(tmp_path / "a.tif", np.resize(np.float32(values), (8, 8)))
    with pytest.raises(DataError, match="what is black and white"):
        load_image(tmp_path / "a.tif")


def noise(folder, *names):
    for name in names:
        put(
            folder / name,
            np.random.default_rng(list(name.encode())).integers(0, 255, (20, 20), "B"),
        )


def test_links_are_followed_once_and_never_in_a_circle(tmp_path):
    noise(tmp_path, *(f"set/{c}/{n}.png" for c in "ab" for n in range(2)), "more/9.png")
    noise(tmp_path, "elsewhere/1.png", "elsewhere/2.png")
    links = {"latest": ".", "up": "..", "alias": "a", "c": "../elsewhere", "b/all": ".."}
    links |= {"a/more": "../../more", "a/again": "../../more", "a/self": ".", "gone": "nowhere"}
    for name, target in links.items():
        (tmp_path / "set" / name).symlink_to(target)
    data = load_dataset(str(tmp_path / "set"))
    assert sorted(data.train_labels + data.test_labels) == list("aaabbcc")
    assert "repeat" not in "".join(survey(data, of_objects=False))


def test_one_run_names_every_unreadable_file(tmp_path):
    noise(tmp_path, *(f"{c}/{n}.png" for c in "ab" for n in range(3)))
    broken = ["a/cut.jpg", "a/empty.tif", "b/text.heic", "b/x.png"]
    for name in broken:
        (tmp_path / name).write_bytes(b"" if "empty" in name else b"not an image at all")
    said = scenelab("run", "tiny-nn", "--solution", "reference", "--data", tmp_path, status=1)
    assert all(name in said for name in broken)


def test_test_images_that_repeat_training_images_are_named(tmp_path):
    noise(tmp_path, *(f"{s}/{c}/{n}.png" for s in ("train", "test") for c in "ab" for n in "12"))
    Image.open(tmp_path / "train/a/1.png").save(tmp_path / "test/b/copy.bmp")
    *_, last = survey(load_dataset(str(tmp_path)), of_objects=False)
    assert last.startswith("1 of the 5 test examples repeat") and last.endswith("test/b/copy.bmp")
    words = "run", "tiny-nn", "--solution", "reference", "--data", tmp_path, "--json"
    assert json.loads(scenelab(*words))["pipeline"] == "tiny-nn"
