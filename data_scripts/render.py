"""Draw a triangle mesh from several directions, with no GPU, display or OpenGL."""

import numpy as np
from numba import float32, njit

RIGS = ("ring", "cad")
BACKGROUND = 255  # and no pixel of an object has this value

_FAR = float32(-4)
_kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


def cameras(rig: str, rng: np.random.Generator) -> np.ndarray:
    """(V, 3, 3): each camera's right, down and backward directions. Z is up.

    "ring" is Su et al.'s 12 views from 30 degrees above. "cad" is the 6 views along the axes and
    2 of the 8 isometric ones, in random order.
    """
    if rig == "ring":
        angles = np.array([(30.0 * i, 30.0) for i in range(12)])
    else:
        axes = [(0, 0), (90, 0), (180, 0), (270, 0), (0, 90), (0, -90)]
        corners = [(45 + 90 * (i % 4), 35.26 if i < 4 else -35.26) for i in rng.permutation(8)[:2]]
        angles = rng.permutation(np.array([*axes, *corners]))
    turn, tilt = np.radians(angles).T
    back = np.column_stack([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
    right = np.column_stack([-np.sin(turn), np.cos(turn), np.zeros_like(turn)])
    return np.stack([right, np.cross(right, back), back], axis=1)


def render(vertices: np.ndarray, faces: np.ndarray, views: np.ndarray, side: int) -> np.ndarray:
    """(V, side, side) uint8 orthographic views: shaded, darker with depth, and with edges drawn.

    The mesh is centred, and scaled so that it fits every view.
    """
    if not len(faces) or faces.min() < 0 or faces.max() >= len(vertices):
        raise ValueError("it has no faces, or a face names a vertex that does not exist")
    corners = np.ascontiguousarray(vertices, float)[faces.ravel()]
    if not _centre_and_scale(corners):
        raise ValueError("its vertices are all one point, or are not numbers")
    images = np.empty((len(views), side, side), np.uint8)
    _draw(corners.astype(np.float32).reshape(-1, 3, 3), views.astype(np.float32), images)
    return images


@njit(cache=True, nogil=True)
def _centre_and_scale(points: np.ndarray) -> bool:
    for axis in range(3):
        points[:, axis] -= (points[:, axis].min() + points[:, axis].max()) / 2
    radius = np.sqrt((points[:, 0] ** 2 + points[:, 1] ** 2 + points[:, 2] ** 2).max())
    if not 0 < radius < np.inf:
        return False
    points /= radius
    return True


@_kernel
def _draw(triangles: np.ndarray, views: np.ndarray, images: np.ndarray) -> None:
    side = images.shape[1]
    depth, shade = np.empty((side, side), np.float32), np.empty((side, side), np.float32)
    scale, middle = float32(0.48 * side), float32(side / 2 - 0.5)
    for view in range(len(views)):
        depth[:], shade[:] = _FAR * scale, 0
        camera = views[view] * scale
        for i in range(len(triangles)):
            a = _project(triangles, i, 0, camera, middle)
            b = _project(triangles, i, 1, camera, middle)
            c = _project(triangles, i, 2, camera, middle)
            if a[1] > b[1]:
                a, b = b, a
            if b[1] > c[1]:
                b, c = c, b
            if a[1] > b[1]:
                a, b = b, a
            _fill(a, b, c, depth, shade)
        _finish(depth, shade, scale, images[view])


Point = tuple[float, float, float]  # column, row, and pixels toward the camera


@njit(inline="always")
def _project(triangles: np.ndarray, i: int, corner: int, m: np.ndarray, middle: float) -> Point:
    x, y, z = triangles[i, corner, 0], triangles[i, corner, 1], triangles[i, corner, 2]
    return (
        m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + middle,
        m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + middle,
        m[2, 0] * x + m[2, 1] * y + m[2, 2] * z,
    )


@njit(inline="always")
def _fill(a: Point, b: Point, c: Point, depth: np.ndarray, shade: np.ndarray) -> None:
    """Paint the pixels whose centres lie in a triangle; its corners are sorted by row."""
    top, bottom = int(np.ceil(a[1])), int(np.ceil(c[1]))
    ux, uy, uz = b[0] - a[0], b[1] - a[1], b[2] - a[2]
    vx, vy, vz = c[0] - a[0], c[1] - a[1], c[2] - a[2]
    area = ux * vy - uy * vx
    if top == bottom or abs(area) < 1e-3:
        return
    per_x, per_y = (uz * vy - uy * vz) / area, (ux * vz - uz * vx) / area  # slopes of depth
    # Lit from the camera's upper left, on whichever side faces it: meshes wind either way.
    light = float32(0.87) + float32(0.28) * per_x + float32(0.4) * per_y
    light = max(light, float32(0)) / np.sqrt(float32(1) + per_x * per_x + per_y * per_y)
    for y in range(top, bottom):
        down = float32(y) - a[1]
        long = a[0] + down * vx / vy
        if y < b[1]:
            short = a[0] + down * ux / uy
        else:
            short = b[0] + (float32(y) - b[1]) * (c[0] - b[0]) / (c[1] - b[1])
        start = a[2] + per_y * down
        left, right = np.ceil(min(long, short)), np.ceil(max(long, short))
        for x in range(np.uint32(max(left, 0)), np.uint32(min(right, len(depth)))):
            z = start + per_x * (float32(x) - a[0])
            if z > depth[y, x]:
                depth[y, x], shade[y, x] = z, light


@_kernel
def _finish(depth: np.ndarray, shade: np.ndarray, scale: float, image: np.ndarray) -> None:
    image[:] = BACKGROUND
    per_pixel = float32(0.22) / scale
    for y in range(1, len(image) - 1):
        above, row, below, lights, out = depth[y - 1], depth[y], depth[y + 1], shade[y], image[y]
        for x in range(len(image) - 2):
            z = row[x + 1]
            # Where depth falls away behind a pixel, it is on an edge.
            drop = max(z + z - row[x] - row[x + 2], z + z - above[x + 1] - below[x + 1])
            ink = min(max(float32(1.2) - float32(0.4) * drop, float32(0.35)), float32(1))
            grey = (float32(75) + float32(165) * lights[x + 1]) * (float32(0.78) + per_pixel * z)
            out[x + 1] = np.int32(grey * ink) if z > float32(-2) * scale else BACKGROUND
