"""833 generated connectors, each as 8 screenshots of a CAD viewer: an easy set and a hard one.

Courses are graded on these images, so neither set may change.
"""

import colorsys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from data_scripts.hard_plug_shapes import hard_plug_mesh
from data_scripts.plug_shapes import plug_mesh
from data_scripts.progress import progress_bar
from data_scripts.store import data_folder, installing

VERSION = 1  # raise it when the images change, so that installed copies are not reused
EASY, HARD = "plugs", "hard-plugs"
MESHES = {EASY: plug_mesh, HARD: hard_plug_mesh}
COUNTS = {"plain": 430, "latched": 210, "screwed": 113, "coaxial": 44, "vented": 36}
WEIGHTS = {"plain": 1.0, "latched": 2.0, "screwed": 4.0, "coaxial": 40.0, "vented": 80.0}
TEST_SHARE = 0.4
SIDE, TOOLBAR, OBJECT_SIDE = 192, 18, 160


def folder(seed: int = 0, name: str = EASY) -> Path:
    return data_folder() / f"{name}-{VERSION}-seed{seed}"


def mask_file(view: Path) -> Path:
    """Where the true mask of one of an installed set's views is."""
    return view.parents[3] / ".masks" / f"{view.parent.name}-{view.name}"


def install(seed: int = 0, name: str = EASY) -> Path:
    """Generate the set, unless it is already there."""
    if not (home := folder(seed, name)).is_dir():
        parts = [
            ("test" if i < round(TEST_SHARE * count) else "train", kind)
            for kind, count in COUNTS.items()
            for i in range(count)
        ]
        with installing(home, replace=False) as new, ThreadPoolExecutor(4) as threads:
            (new / ".masks").mkdir()

            def write(number: int) -> None:
                split, kind = parts[number]
                target = new / split / kind / f"plug_{number:03d}"
                target.mkdir(parents=True)
                rng = np.random.default_rng([seed, number])
                for i, (view, mask) in enumerate(zip(*screenshots(kind, rng, name), strict=True)):
                    Image.fromarray(view).save(target / f"{i}.png", compress_level=1)
                    Image.fromarray(mask).save(mask_file(target / f"{i}.png"), compress_level=1)

            if not home.is_dir():  # or another process made it while this one waited
                jobs = threads.map(write, range(len(parts)))
                list(progress_bar(jobs, total=len(parts), unit="plug"))
    return home


def screenshots(
    kind: str, rng: np.random.Generator, name: str = EASY
) -> tuple[np.ndarray, np.ndarray]:
    """A new part's (8, SIDE, SIDE, 3) uint8 views, and their (8, SIDE, SIDE) true masks."""
    from data_scripts.render import BACKGROUND, cameras, render

    shades = render(*MESHES[name](kind, rng), cameras("cad", rng), OBJECT_SIDE)
    colour = colorsys.hsv_to_rgb(rng.random(), rng.uniform(0, 0.7), rng.uniform(0.75, 1))
    palette = np.outer(np.arange(256), colour).astype(np.uint8)
    views = np.repeat(_viewer(rng)[None], len(shades), axis=0)
    masks = np.zeros(views.shape[:3], bool)
    for view, mask, shade in zip(views, masks, shades, strict=True):
        top, left = rng.integers(4, SIDE - TOOLBAR - OBJECT_SIDE - 3, 2) + np.array([TOOLBAR, 0])
        inside = shade != BACKGROUND
        mask[top : top + OBJECT_SIDE, left : left + OBJECT_SIDE] = inside
        view[mask] = palette[shade[inside]]
    return views, masks


def _viewer(rng: np.random.Generator) -> np.ndarray:
    """An empty window: a grey gradient, a search box, and buttons along the top and the right."""
    greys = np.linspace(rng.uniform(215, 240), rng.uniform(150, 185), SIDE).astype(np.uint8)
    window = Image.fromarray(np.tile(greys[:, None, None], (1, SIDE, 3)))
    draw = ImageDraw.Draw(window)
    draw.rectangle((3, 3, 52, 14), "white", "dimgray")
    draw.ellipse((6, 5, 11, 10), outline="black")
    draw.line((11, 10, 13, 12), "black")
    for x in range(17, int(rng.integers(24, 50)), 4):
        draw.line((x, 7, x + 1, 11), "gray")
    spots = [(x, 3) for x in range(70, SIDE - 30, 20)] + [
        (SIDE - 15, y) for y in range(24, 150, 20)
    ]
    for x, y in spots:
        draw.rectangle((x, y, x + 11, y + 11), "whitesmoke", "dimgray")
        ink = tuple(rng.integers(0, 200, 3).tolist())
        draw.regular_polygon((x + 6, y + 6, 4), int(rng.integers(3, 7)), fill=ink)
    return np.array(window)
