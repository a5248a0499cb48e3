"""Connector-like 3D parts, built from boxes and cylinders. A part's front faces +x.

Proportions, pins, ribs, flanges and cables vary freely in every class. What tells a class apart is
on one face, so most views do not show it.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

Triangles = np.ndarray  # (T, 3, 3)
Rng = np.random.Generator


def prism(outline: np.ndarray, axis: int, start: float, stop: float) -> Triangles:
    """A convex outline in the other two axes, swept along `axis`."""
    near, far = (np.insert(outline, axis, end, axis=1) for end in (start, stop))
    near_next, far_next = np.roll(near, 1, axis=0), np.roll(far, 1, axis=0)
    sides = [(near, near_next, far), (far, near_next, far_next)]
    caps = [(np.broadcast_to(p[0], p.shape), p, q) for p, q in ((near, near_next), (far, far_next))]
    return np.concatenate([np.stack(corners, axis=1) for corners in sides + caps])


def box(centre: Sequence[float], half: Sequence[float]) -> Triangles:
    outline = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * half[1:] + centre[1:]
    return prism(outline, 0, centre[0] - half[0], centre[0] + half[0])


def rod(axis: int, at: Sequence[float], radius: float, start: float, stop: float) -> Triangles:
    turn = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    return prism(radius * np.column_stack([np.cos(turn), np.sin(turn)]) + at, axis, start, stop)


def housing(rng: Rng, x: float, y: float, z: float) -> Iterator[Triangles]:
    """The body, of half-sizes x, y and z, with a hood in front and details that mean nothing."""
    yield box((0, 0, 0), (x, y, z))
    hood, wall = rng.uniform(0.1, 0.22), rng.uniform(0.03, 0.06)
    for sign in (-1, 1):
        yield box((x + hood, sign * (y - wall), 0), (hood, wall, z))
        yield box((x + hood, 0, sign * (z - wall)), (hood, y, wall))
    if rng.random() < 0.5:
        yield box((x * rng.uniform(0.85, 1), 0, 0), (0.04, y + rng.uniform(0.03, 0.15), z + 0.05))
    ribs = int(rng.integers(0, 5))
    for i in range(ribs):
        yield box((x * (0.3 * i - 0.7), 0, 0), (0.035, y + 0.05, z * 0.7))
    cables, reach = int(rng.integers(1, 4)), rng.uniform(0.1, 0.4)
    for i in range(cables):
        at = (y * (2 * i + 1 - cables) / cables, 0)
        radius = min(y / cables, z) * 0.6
        is_round = cables > 1 or ribs % 2
        yield (
            rod(0, at, radius, -x - reach, 0)
            if is_round
            else box((-x, 0, 0), (reach, radius, radius))
        )


def pins(rng: Rng, x: float, y: float, z: float) -> Iterator[Triangles]:
    columns, rows = int(rng.integers(2, 6)), int(rng.integers(1, 3))
    for i, j in product(range(columns), range(rows)):
        at = (0.8 * y * (2 * i + 1 - columns) / columns, 0.7 * z * (2 * j + 1 - rows) / rows)
        yield box((x, *at), (0.18, 0.04, 0.05))


def _latch(rng: Rng, x: float, y: float, z: float) -> Iterator[Triangles]:
    """An arrowhead on top."""
    length, width = x * rng.uniform(0.55, 0.75), y * rng.uniform(0.55, 0.75)
    yield prism(np.array([(length, 0), (-length, width), (-length, -width)]), 2, 0, z + 0.06)


def _screws(rng: Rng, x: float, y: float, z: float) -> Iterator[Triangles]:
    """Four round heads underneath."""
    radius = min(x, y) * rng.uniform(0.24, 0.32)
    for i, j in product((-1, 1), repeat=2):
        yield rod(2, (0.5 * i * x, 0.5 * j * y), radius, -z - 0.06, 0)


def _rings(rng: Rng, x: float, y: float, z: float) -> Iterator[Triangles]:
    """Concentric steps in the socket, in place of pins."""
    radius = min(y, z) * rng.uniform(0.7, 0.82)
    for step, share in enumerate((1, 0.66, 0.3)):
        yield rod(0, (0, 0), radius * share, 0, x + 0.07 * (step + 1))


def _vents(rng: Rng, x: float, y: float, z: float) -> Iterator[Triangles]:
    """Slanted slats underneath."""
    count, width, slant = int(rng.integers(4, 7)), 0.75 * y, rng.choice((-0.45, 0.45)) * y
    for at in np.linspace(-1, 1, count) * (0.9 * x - abs(slant)):
        ends = [(at - slant, -width), (at + slant, width)]
        outline = np.array([ends[0], ends[0], ends[1], ends[1]]) + np.outer(
            [-1, 1, 1, -1], [0.03, 0]
        )
        yield prism(outline, 2, -z - 0.06, 0)


FEATURES = {
    "plain": (pins,),
    "latched": (pins, _latch),
    "screwed": (pins, _screws),
    "coaxial": (_rings,),
    "vented": (pins, _vents),
}


def plug_mesh(kind: str, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and faces of one part."""
    half = rng.uniform((0.55, 0.42, 0.34), (0.9, 0.8, 0.6)).tolist()
    return mesh_of([piece for build in (housing, *FEATURES[kind]) for piece in build(rng, *half)])


def mesh_of(pieces: Sequence[Triangles]) -> tuple[np.ndarray, np.ndarray]:
    vertices = np.concatenate(pieces).reshape(-1, 3)
    return vertices, np.arange(len(vertices)).reshape(-1, 3)
