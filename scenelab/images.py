"""Read images, and apply a function to many of them on every core."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from scenelab.errors import DataError
from scenelab.parallel import map_threads

MAX_SIDE = 640
SUFFIXES = {".bmp", ".gif", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
SUFFIXES |= {".jfif", ".jpeg", ".jpg"}
# Pretrained networks expect colours from 0 to 1, less this mean and divided by this deviation.
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32)

ImagePath = str | os.PathLike[str]


def open_image(path: ImagePath, *, color: bool = False, max_side: int = MAX_SIDE) -> Image.Image:
    """Like `load_image`, but return an 8-bit Pillow image."""
    if isinstance(path, np.ndarray):
        raise TypeError("This is an image already, not a path. map_images reads each file for you.")
    mode = "RGB" if color else "L"
    try:
        with Image.open(path) as file:
            file.draft(mode, (max_side, max_side))  # a large JPEG decodes at a fraction of its size
            ImageOps.exif_transpose(file, in_place=True)
            image: Image.Image = file
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise DataError(f"Cannot read the image {Path(path)}: {error}") from error
    if image.mode.startswith("I"):  # 16 bits, which Pillow's own conversion would clip
        image = Image.fromarray((np.asarray(image) / 257).round().clip(0, 255).astype(np.uint8))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image.convert(mode)
    image.thumbnail((max_side, max_side))
    return image


def load_image(path: ImagePath, *, color: bool = False, max_side: int = MAX_SIDE) -> np.ndarray:
    """Read an image file, upright, with white behind any transparency.

    Parameters
    ----------
    path : str or Path
    color : bool
        Keep red, green and blue.
    max_side : int
        A larger image, such as a phone's photo, is shrunk to this many pixels on its long side.

    Returns
    -------
    (H, W) float32 array from 0 to 1, or (H, W, 3) with `color`.
    """
    pixels = np.asarray(open_image(path, color=color, max_side=max_side))
    return np.multiply(pixels, np.float32(1 / 255), dtype=np.float32)


def map_images[T](function: Callable[[np.ndarray], T], image_paths: Iterable[ImagePath]) -> list[T]:
    """``[function(load_image(path)) for path in image_paths]``, on every core, with progress."""
    if isinstance(image_paths, str | os.PathLike):
        raise TypeError("map_images needs a list of paths, not one path.")
    return map_threads(lambda path: function(load_image(path)), image_paths, unit="image")
