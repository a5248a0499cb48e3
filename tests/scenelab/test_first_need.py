"""Installing on first need, in a bare environment with a stand-in for uv."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import filelock
import pytest

from scenelab import first_need

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The stand-in is a shell script")

UV = """#!/bin/sh
echo "$*" >> "{home}/calls"
[ ! -e "{home}/offline" ] && echo "x = 1" > "{libraries}/torch.py"
"""


@pytest.fixture
def python(tmp_path):
    venv.create(prefix := tmp_path / "env", symlinks=True)
    (libraries,) = prefix.glob("lib/*/site-packages")
    shutil.copytree(Path(filelock.__file__).parent, libraries / "filelock")
    shutil.copy(first_need.__file__, libraries / "scenelab_first_need.py")
    (libraries / "hook.pth").write_text("import scenelab_first_need")
    (libraries / "curious.py").write_text("try:\n import torch\nexcept ImportError:\n pass")
    (prefix / "tools").write_text(str(tmp_path))
    (tmp_path / "uv").write_text(UV.format(home=tmp_path, libraries=libraries))
    (tmp_path / "uv").chmod(0o755)

    def run(code, **variables):
        command, env = [prefix / "bin/python", "-c", code], {"PATH": os.defpath, **variables}
        return subprocess.run(command, env=env, capture_output=True, text=True)

    return run


def test_an_import_installs_once_and_asks_for_the_build_that_suits_the_gpu(python, tmp_path):
    first, second = (python("import torch; print(torch.x)") for _ in range(2))
    assert first.stdout == second.stdout == "1\n"
    assert "Installing PyTorch" in first.stderr and not second.stderr
    (call,) = (tmp_path / "calls").read_text().splitlines()
    assert "--torch-backend=auto torch" in call


def test_looking_for_it_installs_nothing_and_nor_does_grading(python, tmp_path):
    assert (
        python("import curious, importlib.util as u; assert not u.find_spec('torch')").returncode
        == 0
    )
    assert "No module named 'torch'" in python("import torch", SCENELAB_NO_INSTALLS="1").stderr
    assert not (tmp_path / "calls").exists()


def test_a_failed_install_says_so_and_is_tried_again(python, tmp_path):
    (tmp_path / "offline").touch()
    failed = python("import torch")
    assert failed.returncode and "PyTorch was not installed" in failed.stderr
    (tmp_path / "offline").unlink()
    assert python("import torch").returncode == 0
