"""What this computer has of what the assignment uses."""

import sys
from importlib import import_module
from typing import NamedTuple

from data_scripts.store import data_folder

_NEEDED = {  # module: package
    "numpy": "numpy",
    "scipy": "scipy",
    "numba": "numba",
    "PIL": "pillow",
    "sklearn": "scikit-learn",
    "matplotlib": "matplotlib",
    "cachetools": "cachetools",
    "filelock": "filelock",
    "pytest": "pytest",
    "tqdm": "tqdm",
    "cv2": "opencv-python-headless",
    "mahotas": "mahotas",
    "jupyterlab": "jupyterlab",
}


class Finding(NamedTuple):
    subject: str
    fix: str = ""  # empty if all is well
    required: bool = False

    def __str__(self) -> str:
        state = "ok" if not self.fix else "MISSING" if self.required else "absent"
        return f"{state:<9}{self.subject}" + (f"\n         {self.fix}" if self.fix else "")


def _import_problem(*modules: str) -> str:
    try:
        for module in modules:
            import_module(module)
    except (ImportError, OSError) as error:
        return f"{error}. "
    return ""


def findings() -> list[Finding]:
    pip = f'"{sys.executable}" -m pip install'
    found = [
        Finding(package, f"{problem}Run: {pip} {package}", required=True)
        for module, package in _NEEDED.items()
        if (problem := _import_problem(module))
    ] or [Finding(f"the libraries, and Python {sys.version.split()[0]} at {sys.executable}")]
    problem = _import_problem("torch", "timm")
    fix = problem and f"{problem}Run: {pip} torch torchvision timm"
    if problem and "scenelab_first_need" in sys.modules:
        fix = "It is installed when it is first needed, or now by: python3 run.py install"
    found.append(Finding("PyTorch and timm, for deep features and notebook 06", fix))
    fix = (
        _import_problem("cyvlfeat.sift") and "Nothing needs it: scenelab.sift.dsift does the same."
    )
    found.append(Finding("cyvlfeat", fix))
    fix = "" if (data_folder() / "scenes").is_dir() else "Run: scenelab data scenes"
    found.append(Finding(f"the 15-scene images, in {data_folder()}", fix))
    return found
