"""run.py, with a stand-in for conda. .ci/check_installs runs the real installers."""

import os
import subprocess
import sys

import pytest

from autograder.files import PROJECT
from autograder.release.build import release_files
from scenelab.workspace.files import write_files
from tests.shipped import shipped

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The stand-in is a shell script")

CONDA = """#!/bin/sh
echo "$1" >> calls
[ "$1" = create ] || exit 0
mkdir -p .venv/bin .venv/lib/python{}.{}/site-packages
printf '#!/bin/sh\\necho ran "$@"\\n' > .venv/bin/python
chmod +x .venv/bin/python
[ ! -e offline ] || { echo "no network"; exit 1; }
""".replace("{}.{}", (PROJECT / ".python-version").read_text().strip())


def copy_launcher(folder):
    names = "run.py", "environment.yml", "pyproject.toml", "scenelab/first_need.py"
    write_files(folder, {name: (PROJECT / name).read_bytes() for name in names})
    (folder / "autograder").mkdir()


def test_recovers_from_a_failed_install_and_then_starts_at_once(tmp_path):
    copy_launcher(tmp_path)
    (tmp_path / "micromamba").write_text(CONDA)
    (tmp_path / "micromamba").chmod(0o755)

    def launch():
        env = {"PATH": f"{tmp_path}:{os.defpath}"}
        command = [sys.executable, tmp_path / "run.py", "check", "svm"]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    (tmp_path / "offline").touch()
    failed = launch()
    assert failed.returncode and "no network" in failed.stderr and "try again" in failed.stderr
    (tmp_path / "offline").unlink()
    first, second = launch(), launch()
    assert "Setting up" in first.stderr
    assert first.stdout == second.stdout == "ran -P -m scenelab check svm\n"
    assert not second.stderr
    assert (tmp_path / "calls").read_text().split().count("create") == 2


def test_names_the_python_that_it_needs(tmp_path):
    copy_launcher(tmp_path)
    (tmp_path / "environment.yml").write_text("  - python=3.99\n")
    command = [sys.executable, tmp_path / "run.py", "check"]
    env = {"PATH": "", "PIP_NO_INDEX": "1"}
    result = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert result.returncode and "needs Python 3.99" in result.stderr


def test_two_releases_share_an_environment_wherever_they_lie(tmp_path):
    (tmp_path / "micromamba").write_text(CONDA.replace(".venv", '"$4"'))
    (tmp_path / "micromamba").chmod(0o755)

    def sets_up(folder):
        env = {"PATH": f"{tmp_path}:{os.defpath}", "HOME": str(tmp_path)}
        command = [sys.executable, folder / "run.py", "check"]
        result = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
        return "Setting up" in result.stderr

    for name in ("01_tiny_images", "05_multiview_bag"):
        write_files(tmp_path / name, release_files(shipped(notebooks=[name])))
    assert sets_up(tmp_path / "01_tiny_images")
    assert not sets_up((tmp_path / "01_tiny_images").rename(tmp_path / "moved"))
    assert not sets_up(tmp_path / "05_multiview_bag")
