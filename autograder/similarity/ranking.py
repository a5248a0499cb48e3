"""Rank pairs by the fingerprints that they share, of which the rare ones count most."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

_FEW = 4  # so many may share a fingerprint, even where they are most of a tiny class
_ENOUGH = 40  # shared fingerprints; a pair with fewer scores less, in proportion
_ROWS_AT_ONCE = 500


class Pair(NamedTuple):
    first: str
    second: str
    score: float  # from 0 to 1
    shared: set[bytes]


def rank_pairs(
    current: Mapping[str, set[bytes]],
    others: Mapping[str, set[bytes]],
    given: Collection[bytes],
    most: int,
) -> list[Pair]:
    """The score is the cosine of two TF-IDF vectors. `others` are not paired among themselves."""
    everyone = {name: prints.difference(given) for name, prints in {**current, **others}.items()}
    names = list(everyone)
    if not any(everyone.values()):
        return []
    vectoriser = TfidfVectorizer(analyzer=list, norm=None, dtype=np.float32)
    weights = vectoriser.fit_transform(everyone.values())
    is_telling = max(_FEW, len(current) / 2) >= (weights[: len(current)] > 0).sum(axis=0).A1
    if not is_telling.any():
        return []
    rows, held = normalize(weights[:, is_telling]), weights[:, is_telling].sign()
    best: list[tuple[float, int, int]] = []
    for start in range(0, len(current), _ROWS_AT_ONCE):
        block = slice(start, min(start + _ROWS_AT_ONCE, len(current)))
        evidence = np.minimum(1, (held[block] @ held.T).toarray() / _ENOUGH)
        scores = np.triu((rows[block] @ rows.T).toarray() * evidence, start + 1)
        top = np.argpartition(-scores, min(most, scores.size - 1), axis=None)[:most]
        places = zip(*np.unravel_index(top, scores.shape), strict=True)
        best += [(round(float(scores[i, j]), 4), start + i, j) for i, j in places if scores[i, j]]
    best.sort(key=lambda pair: (-pair[0], pair[1:]))
    columns = vectoriser.vocabulary_
    return [
        Pair(a, b, score, {p for p in everyone[a] & everyone[b] if is_telling[columns[p]]})
        for score, a, b in ((score, names[i], names[j]) for score, i, j in best[:most])
    ]
