"""Dense SIFT, with the call and the results of ``cyvlfeat.sift.dsift``."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

MAX_DESCRIPTORS = 50_000_000  # of one image; 6.4 GB as uint8


def dsift(
    image: ArrayLike,
    step: int | Sequence[int] = 1,
    size: int | Sequence[int] = 3,
    *,
    fast: bool = False,
    float_descriptors: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Describe an image by SIFT descriptors on a regular grid.

    Parameters
    ----------
    image : (H, W) or (H, W, 1) array
        Grey levels, on a scale of 0-1 or 0-255.
    step : int or (int, int)
        Pixels between descriptors; a pair is (y, x).
    size : int or (int, int)
        Pixels across one of a descriptor's 4 x 4 bins; a pair is (y, x).
    fast : bool
        Weight each bin by a constant in place of a Gaussian window. Both are equally fast here.
    float_descriptors : bool
        Return float32 in place of uint8. Convert uint8 descriptors before you subtract them.

    Returns
    -------
    frames : (F, 2) float32 array
        The (y, x) centre of each descriptor, row by row. F is 0 if the image is too small.
    descriptors : (F, 128) array
        Values from 0 to 255; a descriptor's length is about 512, or 0 where the image is flat.

    References
    ----------
    Lowe (2004), Distinctive image features from scale-invariant keypoints.
    Vedaldi and Fulkerson (2008), VLFeat.
    """
    pixels = _grey_pixels(image)
    (step_y, step_x), (size_y, size_x) = _pair("step", step), _pair("size", size)
    rows = len(range(0, pixels.shape[0] - 3 * size_y, step_y))
    columns = len(range(0, pixels.shape[1] - 3 * size_x, step_x))
    if (count := rows * columns) > MAX_DESCRIPTORS:
        raise ValueError(f"That makes over {MAX_DESCRIPTORS:,} descriptors: use a larger step.")
    frames = np.empty((rows, columns, 2), np.float32)
    descriptors = np.empty((rows, columns, 128), np.float32 if float_descriptors else np.uint8)
    if count:
        from scenelab.kernels.sift import describe

        windows = _windows(size_y, bool(fast)), _windows(size_x, bool(fast))
        describe(pixels, step_y, step_x, *windows, frames, descriptors)
    return frames.reshape(count, 2), descriptors.reshape(count, 128)


def _grey_pixels(image: ArrayLike) -> np.ndarray:
    pixels = np.asarray(image)
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if pixels.ndim != 2:
        raise ValueError(
            f"dsift needs a grey image of shape (H, W), not {pixels.shape}. "
            "Read one with scenelab.images.load_image(path)."
        )
    pixels = np.require(pixels, np.float32, ["C", "W", "A"])
    if not np.isfinite(pixels).all():
        raise ValueError("The image holds NaN or infinite values.")
    return pixels


def _pair(name: str, value: int | Sequence[int]) -> tuple[int, int]:
    values = [value] if isinstance(value, int) else np.ravel(value).tolist()
    if len(values) not in (1, 2) or not all(1 <= v < 2**31 and v == int(v) for v in values):
        raise ValueError(f"{name} must be a whole number from 1 up, or a pair, not {value!r}.")
    return int(values[0]), int(values[-1])


@lru_cache(maxsize=64)
def _windows(size: int, flat: bool) -> np.ndarray:
    """(4, 2 size - 1) weights: for each bin along an axis, a triangle times the Gaussian window."""
    offsets = np.arange(1 - size, size) / size
    gaussian = np.exp(-((offsets + np.arange(4)[:, None] - 1.5) ** 2) / 8)
    if flat:
        gaussian = gaussian.mean(axis=1, keepdims=True)
    return ((1 - np.abs(offsets)) * gaussian).astype(np.float32)
