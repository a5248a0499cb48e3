"""The Gradescope zip, in a simulated /autograder tree."""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from scenelab.workspace.files import write_files
from tests.helpers import appended, scenelab

IS_ROOT = os.name == "posix" and os.geteuid() == 0
ANYONE_CAN_RUN_PYTHON = all(p.stat().st_mode & 1 for p in Path(sys.executable).resolve().parents)


@pytest.mark.skipif(
    not (IS_ROOT and ANYONE_CAN_RUN_PYTHON),
    reason="Gradescope runs as root, with a Python that any user can run",
)
@pytest.mark.slow
def test_grades_as_an_unprivileged_user_and_always_writes_results(course):
    scenelab("course", "gradescope", cwd=course.root)
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        with zipfile.ZipFile(course.root / "gradescope.zip") as archive:
            assert all(
                archive.getinfo(n).external_attr >> 16 & 1 for n in ("setup.sh", "run_autograder")
            )
            archive.extractall(home / "source")

        def run(*words):
            env = {
                "AUTOGRADER_HOME": name,
                "SCENELAB_PYTHON": sys.executable,
                "HOME": name,
                "PATH": os.defpath,
            }
            return subprocess.call(["bash", home / "source/run_autograder", *words], env=env)

        def results():
            return json.loads((home / "results/results.json").read_text())

        assert run("prepare") == 0
        closed = [
            "source/project/autograder/hidden/test_svm.py",
            "source/course/secret_seed",
            "source/course/assignment/hidden/test_svm.py",
            "results",
        ]
        assert all((home / path).exists() for path in closed)
        closed += [path.relative_to(home).as_posix() for path in home.rglob("labels.json")]
        spy = (
            "import os\n"
            f"assert os.getuid() and not any(os.access('{home}/' + p, os.R_OK) for p in {closed})\n"
            "def nearest_neighbor_classify(*a, **k): return []\n"
        )
        write_files(home / "submission/hw", appended("tiny_images", spy))
        assert run() == 0
        tests = results()["tests"]
        assert (
            next(test["score"] for test in tests if "score" in test) == 5 <= results()["score"] < 11
        )
        assert all(("score" in test) == (test["visibility"] == "after_published") for test in tests)

        (home / "source/project/autograder/grading/grader.py").write_text("broken(")
        assert run() != 0
        assert results()["score"] == 0 and "Not graded" in results()["output"]
