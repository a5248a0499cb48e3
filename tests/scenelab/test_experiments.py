"""The harness sees only training images, and its log survives damage."""

from dataclasses import replace

import pytest

from scenelab import experiments
from scenelab.datasets import Dataset, load_dataset
from scenelab.plots.canvas import pictures_of

LABELS = [*"aaaabbbbbbbb"]
DATA = Dataset("letters", [f"{c}{i}" for i, c in enumerate(LABELS)], LABELS, ["test"], ["a"])


@pytest.fixture(autouse=True)
def log(tmp_path, monkeypatch):
    (tmp_path / "student_code").mkdir()
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    return tmp_path / "experiments.jsonl"


def by_name(train, labels, test):
    return [path[0] for path in test]


def always_b(train, labels, test):
    return ["b"] * len(test)


def test_each_training_image_is_held_out_once_in_the_same_folds():
    calls = []

    def spy(train, labels, test):
        calls.append((train, test))
        assert labels == [path[0] for path in train] and labels.count("a") == 2
        return by_name(train, labels, test)

    assert experiments.run("one", spy, DATA) == LABELS == experiments.run("two", spy, DATA)
    assert calls[:2] == calls[2:]
    assert all(sorted(train + test) == sorted(DATA.train_paths) for train, test in calls)
    assert sorted(calls[0][1] + calls[1][1]) == sorted(DATA.train_paths)


def test_the_log_keeps_each_different_run_on_its_own_data():
    for classify in (always_b, by_name, by_name):
        experiments.run("mine", classify, DATA, note="two\nlines")
    experiments.run("elsewhere", by_name, replace(DATA, name="other"))
    logged = [(run.name, run.accuracy, run.note) for run in experiments.history(DATA)]
    assert logged == [("mine", 0.5, "two\nlines"), ("mine", 1, "two\nlines")]


@pytest.mark.parametrize("damage", [b'{"name": "cut sh', b"\xff\xfe\n", b"[]\n", b'{"name": 1}\n'])
def test_a_damaged_line_loses_nothing_else(log, damage, capsys):
    experiments.run("before", by_name, DATA)
    log.write_bytes(log.read_bytes() + damage)
    experiments.run("after", by_name, DATA)
    assert [run.name for run in experiments.history(DATA)] == ["before", "after"]
    assert "Line 2 of experiments.jsonl is damaged" in capsys.readouterr().out


def test_a_wrong_number_of_labels_or_folds_is_refused_and_not_logged(log):
    with pytest.raises(ValueError, match="one prediction for each"):
        experiments.run("short", lambda *_: ["a"], DATA)
    with pytest.raises(ValueError, match="goes from 2"):
        experiments.run("one fold", by_name, DATA, folds=1)
    assert not log.exists() and pictures_of(lambda: experiments.show(DATA)) == []


def test_the_pictures_with_and_without_mistakes():
    data = load_dataset("practice").first(2)
    guessed = experiments.run("first", lambda _, labels, test: labels[:1] * len(test), data)
    assert len(pictures_of(lambda: experiments.show(data))) == 1
    assert len(pictures_of(lambda: experiments.show_mistakes(data, guessed))) == 2
    assert len(pictures_of(lambda: experiments.show_mistakes(data, data.train_labels))) == 1
