"""The views of a 3D object: read them, and find keypoints in them."""

from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageOps

from scenelab.images import ImagePath, load_image, open_image
from scenelab.objects import view_files
from scenelab.parallel import map_threads, outside_the_lock

MAX_VIEWS = 24  # that a network is given of one object; more are thinned out evenly
_HEIGHT_COPIES = 4  # which puts the top as far from the bottom as a descriptor is long
_EXTREMES = ImageChops.lighter, ImageChops.darker
_VIEWER_GREY = 200
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def load_views(folder: ImagePath, count: int | None = None) -> list[np.ndarray]:
    """One object's views, or its first `count`, each an (H, W, 3) float32 array from 0 to 1."""
    return [load_image(file, color=True, max_side=320) for file in view_files(folder)[:count]]


def thumbnail(path: ImagePath, side: int) -> Image.Image:
    """A square picture of an image file, or of the first of an object's views."""
    file = view_files(path)[0] if Path(path).is_dir() else path
    return ImageOps.fit(open_image(file, color=True), (side, side))


def _files_of(folders: Sequence[ImagePath]) -> tuple[list[list[Path]], int]:
    """Each object's views, and how many of each a network is given."""
    files = [view_files(folder) for folder in folders]
    return files, min(MAX_VIEWS, max(map(len, files)))


def _spread(files: Sequence[Path], count: int) -> list[Path]:
    return [files[slot * len(files) // count] for slot in range(count)]


def stack_views(folders: Sequence[ImagePath], side: int) -> np.ndarray:
    """All views of all objects, as one (N, V, 3, side, side) uint8 array.

    An object with fewer views than another has some repeated, which max pooling does not notice.
    """
    files, count = _files_of(folders)
    stack = np.empty((len(files), count, 3, side, side), np.uint8)

    def fill(i: int) -> None:
        for slot, file in enumerate(_spread(files[i], count)):
            view = open_image(file, color=True)
            stack[i, slot] = np.array(ImageOps.pad(view, (side, side), color="white").split())

    map_threads(fill, range(len(files)), unit="object")
    return stack


def trimmed_screenshots(views: Sequence[Image.Image], side: int) -> np.ndarray:
    """Grey screenshots as (V, side, side) uint8, without the frame that they all share."""
    differences = ImageChops.difference(*(reduce(pick, views) for pick in _EXTREMES))
    trimmed = (view.crop(differences.getbbox()) for view in views)
    return np.array([ImageOps.pad(view, (side, side), color=_VIEWER_GREY) for view in trimmed])


def _trimmed_renders(views: Sequence[Image.Image], side: int) -> np.ndarray:
    box = ImageOps.invert(reduce(ImageChops.darker, views)).getbbox()
    trimmed = (ImageOps.expand(view.crop(box), 3, "white") for view in views)
    return np.array([ImageOps.pad(view, (side, side), color="white") for view in trimmed])


def _stack_trimmed(
    trim: Callable[[Sequence[Image.Image], int], np.ndarray],
    folders: Sequence[ImagePath],
    side: int,
) -> np.ndarray:
    files, count = _files_of(folders)
    stack = np.empty((len(files), count, 1, side, side), np.uint8)

    def fill(i: int) -> None:
        stack[i, :, 0] = trim([open_image(file) for file in _spread(files[i], count)], side)

    map_threads(fill, range(len(files)), unit="object")
    return stack


def stack_shapes(folders: Sequence[ImagePath], side: int) -> np.ndarray:
    """Rendered meshes as one grey (N, V, 1, side, side) array, each enlarged to fill its views."""
    return _stack_trimmed(_trimmed_renders, folders, side)


def stack_screenshots(folders: Sequence[ImagePath], side: int) -> np.ndarray:
    """Screenshots as one grey (N, V, 1, side, side) array, cut to where the views differ."""
    return _stack_trimmed(trimmed_screenshots, folders, side)


def dense_sift(view: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (F, 2) points (y, x) and (F, 128) descriptors of two grids over a colour view.

    Small patches see details, and large ones the shape.
    """
    from scenelab.sift import dsift

    grey = view @ _LUMA
    points, descriptors = zip(
        dsift(grey, 4, 4, fast=True), dsift(grey, 6, 10, fast=True), strict=True
    )
    return np.vstack(points), np.vstack(descriptors)


def sift_with_height(view: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Like `dense_sift`, with each point's height from 0 to 255 added, for upright objects."""
    points, descriptors = dense_sift(view)
    heights = (256 * points[:, :1] / len(view)).astype(np.uint8)
    return points, np.hstack([descriptors, heights.repeat(_HEIGHT_COPIES, axis=1)])


def surf(view: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (F, 2) points (y, x) and (F, 64) SURF descriptors of a colour view's blobs. F can be 0.

    References
    ----------
    Bay, Tuytelaars and Van Gool (2006), SURF: speeded up robust features.
    """
    from mahotas.features import surf as mahotas_surf

    margin = 24  # mahotas drops the keypoints whose patch reaches past the image
    grey = np.pad(255 * (view @ _LUMA), margin, mode="edge")
    found = outside_the_lock(mahotas_surf.surf, grey, 2, 4, 1)
    points = found[:, :2] - margin
    inside = ((points >= 0) & (points < view.shape[:2])).all(axis=1)
    return points[inside], np.nan_to_num(found[inside, 6:]).astype(np.float32)
