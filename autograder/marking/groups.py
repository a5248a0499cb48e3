"""Group the answers that say the same in nearly the same words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

LIKENESS = 0.8  # the cosine of two answers' words and pairs of words
MAX_WORDINGS = 40  # in one group, since a person reads each
_MAX_WORDS_COMPARED = 1_000
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W_]+(?:['\u2019]t)?|[^\w\s.,;:!?'\"*`()]")
# One of these turns a right answer into a wrong one, however alike the rest is.
_DECISIVE = re.compile(r"\d.*|\W|no|not|never|none|neither|nor|cannot|without|.*n['\u2019]t")

Words = tuple[str, ...]


def words_of(text: str) -> Words:
    """Without letter case, spacing and punctuation."""
    return tuple(_WORD.findall(text.casefold()))


def group_answers(texts: Mapping[str, str]) -> list[list[str]]:
    """The students of each group of two or more, the largest group first."""
    students: dict[Words, list[str]] = defaultdict(list)
    for student, text in texts.items():
        if words := words_of(text):
            students[words].append(student)
    comparable: dict[Words, list[Words]] = defaultdict(list)
    for words in sorted(students, key=lambda words: -len(students[words])):
        comparable[tuple(filter(_DECISIVE.fullmatch, words))].append(words)
    groups = [
        [student for words in alike for student in students[words]]
        for wordings in comparable.values()
        for alike in _around_leaders(wordings)
    ]
    return sorted((group for group in groups if len(group) > 1), key=len, reverse=True)


def _around_leaders(wordings: list[Words]) -> Iterator[list[Words]]:
    """Each member is like its group's first, so no chain of small steps joins unlike answers."""
    if len(wordings) == 1:
        yield wordings
        return
    terms = TfidfVectorizer(
        analyzer=lambda w: [*w, *map(" ".join, pairwise(w))], use_idf=False, binary=True
    )
    rows = terms.fit_transform(wordings)
    columns, is_free = rows.T.tocsr(), np.ones(len(wordings), bool)
    for start in range(0, len(wordings), 500):
        for leader, likeness in enumerate((rows[start : start + 500] @ columns).toarray(), start):
            if is_free[leader]:
                members = np.flatnonzero(is_free & (likeness >= LIKENESS))[:MAX_WORDINGS]
                is_free[members] = False
                yield [wordings[member] for member in members]


def differences(shown: str, other: str) -> list[tuple[str, str]]:
    """`other` in stretches, each "same", "added" or "removed" from the answer that is shown."""
    a, b = shown.split(), other.split()
    if max(len(a), len(b)) > _MAX_WORDS_COMPARED:
        return [("same" if a == b else "added", other)]
    stretches = []
    matcher = SequenceMatcher(None, [*map(words_of, a)], [*map(words_of, b)], autojunk=False)
    for kind, i, j, k, m in matcher.get_opcodes():
        if kind == "equal":
            stretches.append(("same", " ".join(b[k:m])))
        else:
            stretches += [("removed", " ".join(a[i:j])), ("added", " ".join(b[k:m]))]
    return [(kind, text) for kind, text in stretches if text]
