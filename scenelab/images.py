"""Read images, and apply a function to many of them on every core."""

import os
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from scenelab.errors import DataError
from scenelab.parallel import map_threads

MAX_SIDE = 640
SUFFIXES = {".bmp", ".gif", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
_HEIC, _TIFF = {".heic", ".heif"}, {".tif", ".tiff"}
SUFFIXES |= {".jfif", ".jpeg", ".jpg", *_HEIC}
# Pretrained networks expect colours from 0 to 1, less this mean and divided by this deviation.
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32)

ImagePath = str | os.PathLike[str]


def _decode(path: Path, mode: str, max_side: int) -> Image.Image:
    if path.suffix.lower() in _HEIC:
        import_module("pillow_heif").register_heif_opener()
    if path.suffix.lower() in _TIFF and _has_deep_samples(path):
        import cv2  # Pillow reads such a file only if it is grey

        values = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
        if values is None:
            raise ValueError("its pixels cannot be decoded")
        return _in_8_bits(values if values.ndim == 2 else values[..., [2, 1, 0]])
    with Image.open(path) as file:
        file.draft(mode, (max_side, max_side))  # a large JPEG decodes at a fraction of its size
        ImageOps.exif_transpose(file, in_place=True)
    return _in_8_bits(np.asarray(file)) if file.mode[0] in "IF" else file


def _has_deep_samples(path: Path) -> bool:
    from tifffile import TiffFile

    with TiffFile(path) as file:
        if not len(file.pages):
            raise ValueError("it holds no image")
        page = file.pages.first
    if page.imagewidth * page.imagelength > 2 * (Image.MAX_IMAGE_PIXELS or np.inf):
        raise ValueError("it has too many pixels")
    return page.bitspersample > 8


def _in_8_bits(values: np.ndarray) -> Image.Image:
    """No file says which value is white, so take the least of the usual ones that fits."""
    whites = (1, 255, 4095, 65535) if values.dtype.kind == "f" else (255, 4095, 65535)
    overshoot = 0.2 if values.dtype.kind == "f" else 0  # as resizing and sharpening leave
    low, high = float(values.min()), float(values.max())
    for white in whites:
        if -overshoot * high <= low and high <= (1 + overshoot) * white:
            return Image.fromarray((values * (255 / white)).round().clip(0, 255).astype(np.uint8))
    raise ValueError(
        f"its values run from {low:g} to {high:g}, so it is not clear what is black and white"
    )


def open_image(path: ImagePath, *, color: bool = False, max_side: int = MAX_SIDE) -> Image.Image:
    """Like `load_image`, but return an 8-bit Pillow image."""
    if isinstance(path, np.ndarray):
        raise TypeError("This is an image already, not a path. map_images reads each file for you.")
    mode = "RGB" if color else "L"
    try:
        image = _decode(Path(path), mode, max_side)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise DataError(f"Cannot read the image {Path(path)}: {error}") from error
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode != mode:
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
    return as_floats(open_image(path, color=color, max_side=max_side))


def as_floats(image: Image.Image) -> np.ndarray:
    """An 8-bit Pillow image as a float32 array from 0 to 1."""
    return np.multiply(np.asarray(image), np.float32(1 / 255), dtype=np.float32)


def map_images[T](function: Callable[[np.ndarray], T], image_paths: Iterable[ImagePath]) -> list[T]:
    """``[function(load_image(path)) for path in image_paths]``, on every core, with progress."""
    if isinstance(image_paths, str | os.PathLike):
        raise TypeError("map_images needs a list of paths, not one path.")
    return map_threads(lambda path: function(load_image(path)), image_paths, unit="image")
