"""The page that shows alike submissions side by side."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from autograder.assignment.solutions import Definition
from autograder.course.copying import Comparison
from autograder.course.layout import Course
from autograder.files import write_whole
from autograder.marking.code import Excerpt
from autograder.pages.templating import templates
from autograder.similarity.fingerprints import Piece

_MOST_PIECES = 30  # of one pair


def write_similar(course: Course, comparison: Comparison, names: Mapping[str, str]) -> Path:
    pieces = lru_cache(16)(comparison.pieces)
    pairs = (
        (pair, *_side_by_side(pieces(pair.first), pieces(pair.second), pair.shared))
        for pair in comparison.pairs
    )
    template = templates().get_template("similar.html")
    page = template.render(assignment=course.name, comparison=comparison, pairs=pairs, names=names)
    write_whole(file := course.own_path("similar.html"), page)
    return file


def _side_by_side(
    first: list[Piece], second: list[Piece], shared: set[bytes]
) -> tuple[list[tuple[Excerpt, Excerpt]], list[str]]:
    """Each definition beside the one most like it, the closest first; and the others' names."""
    matches = []
    for piece in first:
        if own := shared & piece.lines.keys():
            other = max(second, key=lambda other: len(own & other.lines.keys()))
            matches.append((own & other.lines.keys(), piece, other))
    matches.sort(key=lambda match: -len(match[0]))
    rows = [(_excerpt(a, both), _excerpt(b, both)) for both, a, b in matches[:_MOST_PIECES]]
    unlike = (piece.node for piece in first if shared.isdisjoint(piece.lines))
    return rows, [node.name for node in unlike if isinstance(node, Definition)]


def _excerpt(piece: Piece, shared: set[bytes]) -> Excerpt:
    marked = {line for fingerprint in shared for line in piece.lines[fingerprint]}
    return Excerpt(piece.path, piece.source, piece.source.own_lines(piece.node), marked)
