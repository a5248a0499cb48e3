import os
from pathlib import Path

import pytest
from hypothesis import settings

from autograder.sandbox.bubblewrap import sandbox_problem
from data_scripts import scenes as scene_files
from data_scripts.store import data_folder
from scenelab.datasets import load_dataset
from scenelab.workspace.files import write_files
from tests.helpers import need
from tests.shipped import solution_files

collect_ignore = ["fixtures"]  # whose checks are not tests of this project

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory, worker_id):
    """Hidden data goes to a cache of this run's own; data sets and weights stay where they are."""
    base = tmp_path_factory.getbasetemp()
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCENELAB_DATA", str(data_folder()))
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(cache / "huggingface")))
        patch.setenv("MPLCONFIGDIR", os.environ.get("MPLCONFIGDIR", str(cache / "matplotlib")))
        patch.setenv("XDG_CACHE_HOME", str((base if worker_id == "master" else base.parent) / "c"))
        patch.setenv("OMP_NUM_THREADS", "1")  # the tests themselves already fill the cores
        yield


@pytest.fixture(scope="session")
def scenes():
    need(scene_files.folder().is_dir(), "the real scenes: run `scenelab data scenes`")
    return load_dataset("scenes")


@pytest.fixture(scope="session")
def sandbox():
    need(sandbox_problem() is None, f"a sandbox ({sandbox_problem()})")


@pytest.fixture
def solved(tmp_path):
    """A workspace whose student_code is the reference."""
    folder = tmp_path / "my wörk"
    write_files(folder, solution_files())
    return folder


@pytest.fixture
def empty_data(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENELAB_DATA", str(tmp_path / "data"))
    return tmp_path / "data"
