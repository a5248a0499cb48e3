"""Dense SIFT.

A descriptor is 4 x 4 bins of 8 gradient orientations, and a bin's window is separable. So each
image row is binned by orientation and filtered along x at the sampled columns only; the last few
such rows, kept in a ring, are then filtered along y straight into descriptors.
"""

import numpy as np
from numba import float32, int32

from scenelab.kernels.vectors import item, kernel, load, minimum, step, store, total, zeros

_EPSILON = float32(np.finfo(np.float32).eps)
_ONE_HOT = np.eye(8, dtype=np.float32)[np.arange(9) % 8]  # of each orientation, and the first again


@step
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


@step
def _bin_row(work: np.ndarray, lower_bins: np.ndarray, pad: int, binned: np.ndarray) -> None:
    """Eight orientations for each pixel, with the edge pixels repeated `pad` times."""
    width = len(lower_bins)
    for x in range(width):
        at = 8 * item(lower_bins, x)
        lower = load(_ONE_HOT, at, 8) * item(work, x)
        store(binned, 8 * (pad + x), lower + load(_ONE_HOT, at + 8, 8) * item(work, width + x))
    for x in range(pad):
        store(binned, 8 * x, load(binned, 8 * pad, 8))
        store(binned, 8 * (pad + width + x), load(binned, 8 * (pad + width - 1), 8))


@step
def _filter_across(
    binned: np.ndarray, stride: int, windows: np.ndarray, ring: np.ndarray, slot: int
) -> None:
    """Two columns at a time, which share their weights. An odd last one is simply taken twice."""
    taps, columns = windows.shape[1], len(ring)
    bin_width = 8 * ((taps + 1) // 2)
    for left in range(0, columns, 2):
        right = min(left + 1, columns - 1)
        l0 = l1 = l2 = l3 = r0 = r1 = r2 = r3 = zeros(8)
        for tap in range(taps):
            w0, w1 = item(windows, tap), item(windows, taps + tap)
            w2, w3 = item(windows, 2 * taps + tap), item(windows, 3 * taps + tap)
            at = 8 * (left * stride + tap)
            l0 += load(binned, at, 8) * w0
            l1 += load(binned, at + bin_width, 8) * w1
            l2 += load(binned, at + 2 * bin_width, 8) * w2
            l3 += load(binned, at + 3 * bin_width, 8) * w3
            at = 8 * (right * stride + tap)
            r0 += load(binned, at, 8) * w0
            r1 += load(binned, at + bin_width, 8) * w1
            r2 += load(binned, at + 2 * bin_width, 8) * w2
            r3 += load(binned, at + 3 * bin_width, 8) * w3
        for column, s0, s1, s2, s3 in ((left, l0, l1, l2, l3), (right, r0, r1, r2, r3)):
            at = 32 * (column * ring.shape[1] + slot)
            store(ring, at, s0)
            store(ring, at + 8, s1)
            store(ring, at + 16, s2)
            store(ring, at + 24, s3)


@step
def _filter_down(ring: np.ndarray, slots: np.ndarray, windows: np.ndarray, raw: np.ndarray) -> None:
    taps = windows.shape[1]
    for column in range(len(ring)):
        top = 32 * column * ring.shape[1]
        for upper in (0, 2 * taps):  # two rows of bins at a time
            s0 = s1 = zeros(32)
            for tap in range(upper, upper + taps):
                s0 += load(ring, top + 32 * item(slots, tap), 32) * item(windows, tap)
                s1 += load(ring, top + 32 * item(slots, taps + tap), 32) * item(windows, taps + tap)
            at = 128 * column + (64 if upper else 0)
            store(raw, at, s0)
            store(raw, at + 32, s1)


@step
def _normalise(raw: np.ndarray, out: np.ndarray) -> None:
    """Unit length, clip at 0.2, unit length again, then scale to 0-255."""
    for at in range(0, raw.size, 128):
        values = load(raw, at, 128)
        store(raw, at, minimum(values, float32(0.2) * np.sqrt(total(values * values))))
    for at in range(0, raw.size, 128):
        values = load(raw, at, 128)
        length = np.sqrt(total(values * values))
        store(out, at, minimum(values * (float32(512) / length if length > 0 else length), 255))


@kernel
def describe(
    image: np.ndarray,
    step_y: int,
    step_x: int,
    windows_y: np.ndarray,
    windows_x: np.ndarray,
    frames: np.ndarray,
    out: np.ndarray,
) -> None:
    height, width = image.shape
    rows, columns = out.shape[:2]
    size_y, pad = (windows_y.shape[1] + 1) // 2, windows_x.shape[1] // 2
    ring_rows = 5 * size_y - 1
    work, lower_bins = np.empty((3, width), np.float32), np.empty(width, np.int32)
    binned = np.empty((width + 2 * pad, 8), np.float32)
    ring = np.empty((columns, ring_rows, 32), np.float32)  # the 32 are (bin x, orientation)
    raw, slots = np.empty((columns, 128), np.float32), np.empty(windows_y.shape, np.intp)
    next_y = 0
    for row in range(rows):
        top = row * step_y
        stop = min(top + 4 * size_y, height)
        for y in range(max(next_y, top - size_y + 1), stop):
            _gradients(image, y, work, lower_bins)
            _bin_row(work, lower_bins, pad, binned)
            _filter_across(binned, step_x, windows_x, ring, y % ring_rows)
        next_y = stop
        for bin_y in range(4):
            for tap in range(2 * size_y - 1):
                y = min(max(top + (bin_y - 1) * size_y + 1 + tap, 0), height - 1)
                slots[bin_y, tap] = y % ring_rows
        _filter_down(ring, slots, windows_y, raw)
        _normalise(raw, out[row])
        for column in range(columns):
            frames[row, column, 0] = top + 1.5 * size_y
            frames[row, column, 1] = column * step_x + 1.5 * (pad + 1)
