"""What the two multi-view lessons measure and draw."""

import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from autograder import reference
from data_scripts import progress
from scenelab import parallel, plots
from scenelab.datasets import Dataset
from scenelab.pipelines.costs import cheapest_c
from scenelab.pipelines.multiview import balanced_rows
from scenelab.plots import canvas
from scenelab.views import trimmed_screenshots
from tests.helpers import need_library

DATA = Dataset("plugs", ["", ""], ["a", "b"], [], [])


@pytest.mark.parametrize(("pick", "size", "distinct"), [(min, 3, 6), (max, 7, 10)])
def test_resampling_evens_out_the_classes(pick, size, distinct):
    labels = np.array(list("aabaabaaab"))
    rows = balanced_rows(labels, pick)
    assert Counter(labels[rows]) == {"a": size, "b": size} and len(set(rows)) == distinct


def test_counts_show_one_mistake_in_hundreds(monkeypatch):
    written = []
    monkeypatch.setattr(canvas.plt, "show", lambda: written.extend(canvas.plt.gca().texts))
    plots.confusion_counts(DATA, ["a"] * 300 + ["b"], {"trial": ["a"] * 299 + ["b", "b"]})
    assert [text.get_text() for text in written] == ["299", "1", "1"]


def test_cannys_thresholds_may_cross():
    view = np.random.default_rng(0).random((24, 24, 3))
    crossed = canvas.pictures_of(lambda: plots.canny_edges(DATA, view, 600, 200))
    assert crossed == canvas.pictures_of(lambda: plots.canny_edges(DATA, view, 200, 600))


def test_only_stacking_depends_on_the_views_order():
    need_library("torch")
    import torch

    from scenelab.pipelines.view_order import OrderedPlugs, compare_merges

    labels = np.resize(["a", "b"], 80)
    features = torch.zeros(80, 8, 3)
    features[labels == "b", 4, 1] = 9
    train, test = OrderedPlugs(np.zeros(80), features, labels).halves()
    merges = {"stack": lambda rows: rows.flatten(1), "sum": lambda rows: rows.sum(1)}
    results = compare_merges(train, test, merges)
    assert results.pop("stack, shuffled") < 0.7 and set(results.values()) == {1}
    assert train.telling_feature("b") == 1


def test_a_notebooks_progress_bar_goes_to_stdout(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    assert parallel.progress_bar is progress.progress_bar
    with progress.progress_bar([]) as bar:
        assert not bar.disable and bar.fp == sys.stdout


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=40), st.integers(1, 12))
def test_evening_out_caps_each_class_and_keeps_labels_with_their_paths(labels, most):
    paths = [f"{label}{number}" for number, label in enumerate(labels)]
    even = Dataset("any", paths, labels, paths, labels).evened_out(most)
    assert Counter(even.train_labels) == {c: min(most, labels.count(c)) for c in labels}
    assert [path[0] for path in even.train_paths] == even.train_labels
    assert len(set(even.train_paths)) == len(even.train_paths) and even.test_paths == paths


def test_c_is_chosen_by_the_cost_of_its_mistakes_on_rows_that_were_held_out():
    labels = np.array(list("a" * 9 + "b" * 3))

    def classify(train, known, test, C):
        assert set(train.ravel()).isdisjoint(test.ravel())
        return ["b" if C == 0.3 else "a"] * len(test)

    rows = np.arange(12)[:, None]
    assert cheapest_c(classify, rows, labels, np.where(labels == "b", 4, 1)) == 0.3
    assert cheapest_c(classify, rows, labels, np.where(labels == "b", 2, 1)) == 30


def test_screenshots_lose_the_frame_that_they_share_and_nothing_of_the_part():
    views = np.full((2, 40, 40), 220, np.uint8)
    views[:, :4] = 0
    views[0, 10:20, 10:30], views[1, 20:30, 10:30] = 50, 90
    trimmed = trimmed_screenshots([Image.fromarray(view) for view in views], 20)
    assert np.array_equal(trimmed, views[:, 10:30, 10:30])
    assert trimmed_screenshots([Image.fromarray(views[0])], 20).shape == (1, 20, 20)


def test_flipping_gives_each_view_one_of_its_four_mirror_images():
    need_library("torch")
    import torch

    from scenelab.augmentation import flip_views

    torch.manual_seed(0)
    flipped = flip_views(torch.tensor([[1, 2], [3, 4]]).expand(1, 64, 1, 2, 2))
    seen = set(map(tuple, flipped.reshape(64, 4).tolist()))
    assert seen == {(1, 2, 3, 4), (2, 1, 4, 3), (3, 4, 1, 2), (4, 3, 2, 1)}


def test_accuracy_needs_all_the_views_when_only_one_shows_the_class():
    need_library("torch")
    import torch

    from scenelab.pipelines.view_counts import accuracy_by_views

    labels = ["a", "b"] * 30
    features = torch.rand(2, 60, 12, 3, generator=torch.Generator().manual_seed(0))
    features[:, 1::2, 5] += 50
    scores = accuracy_by_views(reference, Dataset("any", [], labels, [], labels), *features)
    assert all(own[1] < 0.7 and own[1] < own[6] < own[12] == 1 for own in scores.values())
