"""Find the nearest words exactly, without measuring most of the distances.

|x - w|^2 is least where the score x.w - |w|^2 / 2 is greatest. Visual words vary along few axes.
Along those, x.w is summed, and the rest of it is at most the product of the lengths left over.
That gives each word a ceiling. Only a word whose ceiling reaches the best score found is measured,
which for SIFT leaves a handful.
"""

from collections import deque
from typing import NamedTuple

import numpy as np
from numba import float32, uint64

from scenelab.kernels.products import (
    TILE,
    aligned_zeros,
    multiply,
    padded,
    panels_of,
    scores_for,
    scoring_panels,
    whole_vectors,
)
from scenelab.kernels.vectors import (
    LANES,
    columns_from,
    first_lane_from,
    highest_in,
    item,
    kernel,
    largest,
    load,
    step,
    store,
    total,
    zeros,
)

_LEFT_OVER = 0.07  # the share of the words' variance that the axes may leave out
_MOST_COLUMNS = 512  # with more, finding axes takes longer than it saves
_SLACK = float32(1e-5)  # of a squared length, which covers the rounding of a ceiling
_FAR_AWAY = float32(1e15)  # in place of NaN, which a centre without points can hold
_ANY = float32(-1e38)  # a floor that lets every word through
# A rank is the bits of a squared distance above a word's number, so a tie goes to the first word.
_UNRANKED = np.uint64(np.float32(np.inf).view(np.uint32)) << np.uint64(32)


class Index(NamedTuple):
    words: np.ndarray  # with padded columns
    axes: np.ndarray  # as panels; there are none where they would save nothing
    ceilings: np.ndarray  # as panels, to multiply (x along the axes, its length left over, 1) by


_recent: deque[tuple[np.ndarray, Index]] = deque(maxlen=4)


def remembered_index(words: np.ndarray) -> Index:
    """One vocabulary usually serves image after image."""
    for known, index in _recent.copy():
        if np.array_equal(known, words):
            return index
    _recent.appendleft((words.copy(), index := index_of(words)))
    return index


def index_of(vocabulary: np.ndarray) -> Index:
    words = padded(np.where(np.isfinite(vocabulary), vocabulary, _FAR_AWAY))
    exact = words.astype(float)
    axes, squares = _main_axes(exact), np.square(exact).sum(axis=1)
    along = exact @ axes if axes.size else exact
    left_over = np.sqrt(np.maximum(squares - np.square(along).sum(axis=1), 0))
    ceilings = scoring_panels(np.vstack([along.T, left_over, (_SLACK - 0.5) * squares]))
    return Index(words, panels_of(axes), ceilings)


def _main_axes(words: np.ndarray) -> np.ndarray:
    width = words.shape[1]
    if not (48 < width <= _MOST_COLUMNS and len(words) >= 48):
        return np.zeros((width, 0))
    energies, axes = np.linalg.eigh(words.T @ words)  # the weakest first
    weak = np.cumsum(energies) <= _LEFT_OVER * len(words) * words.var(axis=0).sum()
    count = whole_vectors(int(np.count_nonzero(~weak)))
    return axes[:, width - count :] if count <= 0.75 * width else axes[:, :0]


def as_points(points: np.ndarray) -> np.ndarray:
    """In one of the two forms that the kernels are compiled for."""
    return np.require(points, np.uint8 if points.dtype == np.uint8 else np.float32, ["C", "W", "A"])


def search(points: np.ndarray, index: Index, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each point's `count` nearest words, and their squared distances."""
    points = as_points(points)
    ranks = np.full((len(points), count), _UNRANKED)
    tile = aligned_zeros(TILE, index.words.shape[1] + LANES)
    along = aligned_zeros(TILE, LANES * (len(index.axes) + 1)) if len(index.axes) else tile
    ceilings = scores_for(len(index.words))
    _search(points, *index, tile, along, ceilings, ranks)
    return ranks.view(np.uint32)[:, ::2].astype(np.intp), ranks.view(np.float32)[:, 1::2]


@step
def _square_of_row(rows: np.ndarray, row: int) -> float:
    """Without the last vector, which is spare."""
    sums, width = zeros(LANES), rows.shape[1]
    for at in range(row * width, (row + 1) * width - LANES, LANES):
        values = load(rows, at, LANES)
        sums += values * values
    return total(sums)


@step
def _reached_by(ceilings: np.ndarray, row: int, count: int, lanes: np.ndarray) -> float:
    """A high value that at least `count` of the row's ceilings reach."""
    if count > LANES:
        return _ANY
    highest = highest_in(ceilings, row)
    for _ in range(count - 1):
        store(lanes, 0, highest)
        lanes[first_lane_from(highest, largest(highest))] = -np.inf
        highest = load(lanes, 0, LANES)
    return largest(highest)


@step
def _squared_distance(tile: np.ndarray, row: int, words: np.ndarray, word: int) -> float:
    sums, width = zeros(LANES), words.shape[1]
    for d in range(0, width, LANES):
        gaps = load(tile, row * tile.shape[1] + d, LANES) - load(words, word * width + d, LANES)
        sums += gaps * gaps
    return total(sums)


@step
def _rank(word: int, square: float, point: int, ranks: np.ndarray) -> None:
    """Put the word among the point's nearest, if it belongs there."""
    rank = uint64(np.float32(square).view(np.uint32)) << uint64(32) | uint64(word)
    for place in range(ranks.shape[1]):
        rival = ranks[uint64(point), uint64(place)]
        ranks[uint64(point), uint64(place)], rank = min(rank, rival), max(rank, rival)


@kernel
def _search(
    points: np.ndarray,
    words: np.ndarray,
    axes: np.ndarray,
    panels: np.ndarray,
    tile: np.ndarray,
    along: np.ndarray,
    ceilings: np.ndarray,
    ranks: np.ndarray,
) -> None:
    """Each stage takes a whole tile, so that the processor can overlap its rows."""
    count, spare = ranks.shape[1], along.shape[1] - LANES
    lengths, lanes = np.empty(TILE, np.float32), np.empty(LANES, np.float32)
    floors, counts = np.empty(TILE, np.float32), np.empty(TILE, np.intp)
    found = np.empty((TILE, ceilings.shape[1] + 1), np.intp)
    for start in range(0, len(points), TILE):
        rows = min(TILE, len(points) - start)
        for row in range(rows):
            for d in range(points.shape[1]):
                tile[row, d] = item(points, (start + row) * points.shape[1] + d)
        multiply(tile, axes, along)
        for row in range(rows):
            lengths[row] = _square_of_row(tile, row)
            left_over = max(lengths[row] - _square_of_row(along, row), float32(0))
            along[row, spare] = np.sqrt(left_over + _SLACK * lengths[row])
            along[row, spare + 1] = 1
        multiply(along, panels, ceilings)
        for row in range(rows):
            floors[row] = _reached_by(ceilings, row, count, lanes)
        for _ in range(2):  # the likeliest words, and then all that could still beat them
            for row in range(rows):
                counts[row] = columns_from(ceilings, row, max(floors[row], _ANY), found[row])
            for row in range(rows):
                for n in range(counts[row]):
                    word = found[uint64(row), uint64(n)]
                    ceilings[uint64(row), uint64(word)] = -np.inf
                    _rank(word, _squared_distance(tile, row, words, word), start + row, ranks)
            for row in range(rows):
                last = np.uint32(ranks[start + row, -1] >> uint64(32)).view(np.float32)
                floors[row] = (float32(0.5) - _SLACK) * lengths[row] - last / float32(2)


@kernel
def add_to_owners(points: np.ndarray, owners: np.ndarray, first: int, sums: np.ndarray) -> None:
    """`sums` has a row for each owner from `first` on. Other owners' points are passed over."""
    for i in range(len(points)):
        row = uint64(owners[i] - first)
        if row < uint64(len(sums)):
            for d in range(points.shape[1]):
                sums[row, d] += points[i, d]
