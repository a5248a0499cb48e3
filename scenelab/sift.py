"""Dense SIFT, with the call and the results of ``cyvlfeat.sift.dsift``.

A descriptor is 4 x 4 bins of 8 gradient orientations, and a bin's window is separable. So each
image row is binned by orientation and filtered along x at the sampled columns only; the last few
such rows, kept in a ring, are then filtered along y straight into descriptors.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numba import float32, int32, njit, uint32
from numpy.typing import ArrayLike

from scenelab.simd import weighted_sum

MAX_DESCRIPTORS = 50_000_000  # of one image; 6.4 GB as uint8

_EPSILON = float32(np.finfo(np.float32).eps)
_kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
_sum_orientations = weighted_sum(8)
_sum_bin_row = weighted_sum(32)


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
    ys = np.arange(0, pixels.shape[0] - 3 * size_y, step_y) + 1.5 * size_y
    xs = np.arange(0, pixels.shape[1] - 3 * size_x, step_x) + 1.5 * size_x
    count = len(ys) * len(xs)
    if count > MAX_DESCRIPTORS:
        raise ValueError(f"That makes over {MAX_DESCRIPTORS:,} descriptors: use a larger step.")
    frames = np.empty((len(ys), len(xs), 2), np.float32)
    frames[..., 0], frames[..., 1] = ys[:, None], xs
    descriptors = np.empty((len(ys), len(xs), 128), np.float32 if float_descriptors else np.uint8)
    if count:
        windows = _windows(size_y, bool(fast)), _windows(size_x, bool(fast))
        _describe(pixels, step_y, step_x, *windows, descriptors)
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
    values = np.ravel(value).tolist()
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


@_kernel
def _gradients(image: np.ndarray, y: int, work: np.ndarray, lower_bins: np.ndarray) -> None:
    """Split each gradient of row y between orientation `lower_bins` (work[0]) and the next."""
    height, width = image.shape
    row, above, below = image[y], image[max(y - 1, 0)], image[min(y + 1, height - 1)]
    scale = float32(0.5 if 0 < y < height - 1 else 1.0)
    lower, upper, across = work[0], work[1], work[2]
    for x in range(width - 2):
        across[x + 1] = float32(0.5) * (row[x + 2] - row[x])
    across[0], across[width - 1] = row[1] - row[0], row[width - 1] - row[width - 2]
    for x in range(width):
        gx, gy = across[x], scale * (below[x] - above[x])
        square = gx * gx + gy * gy
        magnitude = np.sqrt(square) if square >= float32(1e-8) else float32(0)
        # VLFeat's cubic approximation of atan2, in units of 45 degrees.
        rise = abs(gy) + _EPSILON
        ratio = (abs(gx) - rise) / (abs(gx) + rise)
        bend = (float32(0.1821 * 4 / np.pi) * ratio * ratio - float32(0.9675 * 4 / np.pi)) * ratio
        angle = float32(1) + bend if gx >= 0 else float32(3) - bend
        angle = float32(8) - angle if gy < 0 else angle
        whole = np.floor(angle)
        upper[x] = (angle - whole) * magnitude
        lower[x] = magnitude - upper[x]
        lower_bins[x] = int32(whole) & 7


@_kernel
def _normalise(raw: np.ndarray, out: np.ndarray) -> None:
    """Unit length, clip at 0.2, unit length again, then scale to 0-255."""
    total = float32(0)
    for i in range(128):
        total += raw[i] * raw[i]
    ceiling = float32(0.2) * np.sqrt(total)
    total = float32(0)
    for i in range(128):
        raw[i] = min(raw[i], ceiling)
        total += raw[i] * raw[i]
    scale = float32(512) / np.sqrt(total) if total > 0 else float32(0)
    for i in range(128):
        out[i] = min(raw[i] * scale, float32(255))


@_kernel
def _describe(
    image: np.ndarray,
    step_y: int,
    step_x: int,
    windows_y: np.ndarray,
    windows_x: np.ndarray,
    out: np.ndarray,
) -> None:
    height, width = image.shape
    rows, columns = out.shape[:2]
    size_y, size_x = (windows_y.shape[1] + 1) // 2, (windows_x.shape[1] + 1) // 2
    pad, ring_rows, ring_width = size_x - 1, 5 * size_y - 1, 32 * columns
    work, lower_bins = np.empty((3, width), np.float32), np.empty(width, np.uint32)
    binned = np.empty(8 * (width + 2 * pad), np.float32)  # one row: (x, orientation)
    inside = binned[8 * pad :]
    ring = np.empty(ring_rows * ring_width, np.float32)  # (y, column, bin x, orientation)
    raw = np.empty(128, np.float32)
    taps_x = 8 * np.arange(2 * size_x - 1)
    taps_y = np.empty((4, 2 * size_y - 1), np.intp)
    next_y = 0
    for row in range(rows):
        top = row * step_y
        stop = min(top + 4 * size_y, height)
        for y in range(max(next_y, top - size_y + 1), stop):
            _gradients(image, y, work, lower_bins)
            binned[:] = 0
            for x in range(width):
                inside[uint32(8 * x + lower_bins[x])] = work[0, x]
                inside[uint32(8 * x + ((lower_bins[x] + 1) & 7))] = work[1, x]
            for i in range(8 * pad):  # repeat the edge pixels
                binned[i] = inside[i & 7]
                inside[8 * width + i] = inside[8 * (width - 1) + (i & 7)]
            for bin_x in range(4):
                at, window = (y % ring_rows) * ring_width + 8 * bin_x, windows_x[bin_x]
                for column in range(columns):
                    left = 8 * (column * step_x + bin_x * size_x)
                    _sum_orientations(ring, at + 32 * column, binned, left, taps_x, window)
        next_y = stop
        for bin_y in range(4):
            for tap in range(2 * size_y - 1):
                y = min(max(top + (bin_y - 1) * size_y + 1 + tap, 0), height - 1)
                taps_y[bin_y, tap] = (y % ring_rows) * ring_width
        for column in range(columns):
            for bin_y in range(4):
                _sum_bin_row(raw, 32 * bin_y, ring, 32 * column, taps_y[bin_y], windows_y[bin_y])
            _normalise(raw, out[row, column])
