"""Connectors whose class lies in how their parts are arranged, since all classes share the parts.

A motif is a list of flat outlines in a square from -1 to 1. It is stretched, and raised on the top
or the underside. Each class's motif has look-alikes, which any part may carry.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from data_scripts.plug_shapes import Rng, Triangles, housing, mesh_of, pins, prism, rod

Motif = list[np.ndarray]
LOOK_ALIKE_SHARE = 0.25  # of the faces that do not tell the class


def _plate(*corners: tuple[float, float]) -> Motif:
    return [np.array(corners, float)]


def arrowhead(rng: Rng) -> Motif:
    return _plate((1, rng.uniform(-0.3, 0.3)), (-1, 1), (-1, -1))


def blunt_plate(rng: Rng) -> Motif:
    tip = rng.uniform(0.45, 0.8)
    return _plate((1, -tip), (1, tip), (-1, 1), (-1, -1))


def _heads(rng: Rng, places: Sequence[tuple[float, float]]) -> Motif:
    """Round or hexagonal."""
    turn = np.linspace(0, 2 * np.pi, rng.choice((6, 20)), endpoint=False)
    outline = rng.uniform(0.22, 0.27) * np.column_stack([np.cos(turn), np.sin(turn)])
    return [outline + place for place in places]


def heads_in_corners(rng: Rng) -> Motif:
    return _heads(rng, [(0.75 * i, 0.7 * j) for i in (-1, 1) for j in (-1, 1)])


def heads_in_a_row(rng: Rng) -> Motif:
    level = rng.uniform(-0.5, 0.5)
    return _heads(rng, [(at, level) for at in np.linspace(-0.9, 0.9, 4)])


def _slats(rng: Rng, bends: Sequence[float]) -> Motif:
    """Thin bars across the face, each through these offsets along it."""
    slant = rng.choice((-1, 1)) * rng.uniform(0.3, 0.42)
    path = np.column_stack([slant * np.array(bends), np.linspace(-1, 1, len(bends))])
    width = np.outer([-1, 1, 1, -1], [0.045, 0])
    return [
        path[[i, i, i + 1, i + 1]] + width + (at, 0)
        for at in np.linspace(-0.72, 0.72, rng.integers(4, 6))
        for i in range(len(bends) - 1)
    ]


def straight_slats(rng: Rng) -> Motif:
    return _slats(rng, (-1, 1))


def bent_slats(rng: Rng) -> Motif:
    return _slats(rng, (-0.5, 0.5, -0.5))


def _rings(at: float, radius: float, shares: Sequence[float], x: float) -> Iterator[Triangles]:
    for step, share in enumerate(shares, 1):
        yield rod(0, (at, 0), radius * share, 0, x + 0.08 * step)


def one_socket(rng: Rng, x: float, y: float, z: float) -> Iterator[Triangles]:
    shares = (1, rng.uniform(0.6, 0.72), rng.uniform(0.25, 0.36))
    yield from _rings(0, min(y, z) * rng.uniform(0.7, 0.82), shares, x)


def two_sockets(rng: Rng, x: float, y: float, z: float) -> Iterator[Triangles]:
    radius = min(0.42 * y, 0.75 * z) * rng.uniform(0.85, 1)
    for side in (-1, 1):
        yield from _rings(0.45 * y * side, radius, (1, 0.5), x)


MOTIFS = {"latched": arrowhead, "screwed": heads_in_corners, "vented": straight_slats}
LOOK_ALIKES = {"latched": blunt_plate, "screwed": heads_in_a_row, "vented": bent_slats}


def raised(motif: Motif, rng: Rng, x: float, y: float, height: float) -> Iterator[Triangles]:
    """On the top, or with a negative height on the underside. It may point either way."""
    stretch = rng.uniform(0.62, 0.8, 2) * (x * rng.choice((-1, 1)), y)
    for outline in motif:
        yield prism(outline * stretch, 2, 0, height + np.sign(height) * 0.07)


def half_sizes(rng: Rng) -> list[float]:
    return rng.uniform((0.6, 0.55, 0.36), (0.9, 0.8, 0.6)).tolist()


def hard_plug_mesh(kind: str, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and faces of one part."""
    x, y, z = half_sizes(rng)
    pieces = list(housing(rng, x, y, z))

    front: Callable[..., Iterator[Triangles]] = one_socket
    if kind != "coaxial":
        front = two_sockets if rng.random() < LOOK_ALIKE_SHARE else pins
    pieces += front(rng, x, y, z)

    motifs = [MOTIFS[kind]] if kind in MOTIFS else []
    for _ in range(2 - len(motifs)):
        if rng.random() < LOOK_ALIKE_SHARE:
            motifs.append(list(LOOK_ALIKES.values())[rng.integers(len(LOOK_ALIKES))])
    for motif, height in zip(motifs, rng.permutation([z, -z]), strict=False):
        pieces += raised(motif(rng), rng, x, y, height)
    return mesh_of(pieces)
