"""Dense SIFT of image files, remembered between experiments."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from cachetools import RRCache, cached

from scenelab.images import ImagePath, load_image
from scenelab.parallel import map_threads
from scenelab.sift import dsift

CACHE_BYTES = min(1_600 * 2**20, psutil.virtual_memory().total // 5)
_SAMPLED_IMAGES = 2000  # at most, unless each would have to give over ten descriptors
# Where each value of a descriptor comes from when its patch is mirrored left to right.
MIRRORED = np.arange(128).reshape(4, 4, 8)[:, ::-1, (4 - np.arange(8)) % 8].ravel()


class Grid(NamedTuple):
    """An image's descriptors. The arrays are shared, and so are read-only."""

    points: np.ndarray  # (F, 2): the (y, x) of each descriptor
    descriptors: np.ndarray  # (F, 128) uint8
    shape: tuple[int, int]  # the image's height and width


def _key(path: ImagePath, step: int, size: int) -> tuple[object, ...]:
    stat = Path(path).stat()
    return str(path), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, step, size


# When full it forgets at random: a pass over more images than fit would defeat "oldest first".
_cache: RRCache = RRCache(CACHE_BYTES, getsizeof=lambda grid: 1000 + 136 * len(grid.points))


@cached(_cache, key=_key, lock=threading.Lock())
def sift_grid(path: ImagePath, step: int, size: int) -> Grid:
    """``dsift(load_image(path), step, size, fast=True)``, remembered until the file changes."""
    image = load_image(path)
    points, descriptors = dsift(image, step, size, fast=True)
    points.flags.writeable = descriptors.flags.writeable = False
    return Grid(points, descriptors, (image.shape[0], image.shape[1]))


def sample_descriptors[T](
    describe: Callable[[T], np.ndarray], paths: Sequence[T], count: int
) -> np.ndarray:
    """About `count` rows of ``describe(path)``, drawn evenly from the images, repeatably.

    Of many thousands of images it reads only some, from all through the list.
    """
    paths = paths[:: -(-len(paths) // max(_SAMPLED_IMAGES, count // 10))]
    each = -(-count // len(paths))

    def sample(i: int) -> np.ndarray:
        rows = describe(paths[i])
        return rows[np.random.default_rng(i).choice(len(rows), min(each, len(rows)), replace=False)]

    return np.concatenate(map_threads(sample, range(len(paths)), unit="image"))
