from hypothesis import given
from hypothesis import strategies as st

from autograder.marking.groups import differences, group_answers, words_of

ANSWER = "An image is its own nearest neighbour at distance 0, so k < 2 is a test of memory."


def test_only_answers_that_mean_the_same_are_grouped():
    alike = [ANSWER, f"  *{ANSWER.upper()}*!", ANSWER.replace("neighbour", "neighbor")]
    changes = [
        ("is a", "is not a"),
        ("is a", "isn't a"),
        ("0", "1"),
        ("<", ">"),
        (ANSWER[:50], "No"),
    ]
    texts = [*alike, *(ANSWER.replace(*change) for change in changes), "", "..."]
    assert group_answers({str(i): text for i, text in enumerate(texts)}) == [["0", "1", "2"]]


@given(st.lists(st.lists(st.sampled_from([*"abcd1", "not"]), min_size=1).map(" ".join)))
def test_nobody_is_in_two_groups_and_equal_answers_are_in_one(texts):
    groups = group_answers(dict(enumerate(texts)))
    place = {student: i for i, group in enumerate(groups) for student in group}
    assert len(place) == sum(map(len, groups))
    assert all(place[i] == place[texts.index(t)] for i, t in enumerate(texts) if texts.count(t) > 1)


@given(st.text("aB ,"), st.text("aB ,"))
def test_the_differences_hide_no_word_of_either_answer(shown, other):
    stretches = differences(shown, other)
    assert " ".join(text for kind, text in stretches if kind != "removed").split() == other.split()
    assert words_of(" ".join(t for kind, t in stretches if kind != "added")) == words_of(shown)
