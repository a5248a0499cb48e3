"""What the two multi-view lessons measure and draw."""

import sys
from collections import Counter

import numpy as np
import pytest

from data_scripts import progress
from scenelab import parallel, plots
from scenelab.datasets import Dataset
from scenelab.pipelines.multiview import balanced_rows
from scenelab.plots import canvas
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
