"""What a student's code finds around it in grading. `submit` rehearses under the same."""

import gc
import os
import random
import re
import signal
import site
import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from importlib import import_module
from itertools import chain
from pathlib import Path

from scenelab.assignment import Assignment, Task

PACKAGES = [Path(__file__).resolve().parents[2] / name for name in ("scenelab", "data_scripts")]
SYSTEM_PATHS = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")
# Students are told that they may use these, so a grader without one is at fault.
PROMISED_LIBRARIES = ("cv2", "cyvlfeat", "mahotas", "timm", "torch", "torchvision")
_CORE_LIBRARIES = ("numba", "PIL", "scipy", "skimage", "sklearn", "scenelab", "data_scripts")
# Slow to load, and so loaded once for all tasks if the code mentions them.
_PRELOADED = {
    rb"sklearn": ("sklearn.svm",),
    rb"scenelab\.(descriptors|distances|mixture|sift|views|words)": (
        *("numba", "scenelab.descriptors", "scenelab.kernels.sift", "scenelab.kernels.words"),
    ),
}
_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMBA", "OPENCV_FOR_THREADS")
_PROCESSOR_VARIABLES = (
    *("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "OPENBLAS_CORETYPE"),
    *("ONEDNN_MAX_CPU_ISA", "ATEN_CPU_CAPABILITY"),
)


def library_folders() -> list[Path]:
    folders = site.getsitepackages()
    if site.ENABLE_USER_SITE:
        folders.append(site.getusersitepackages())
    return [Path(folder) for folder in folders if Path(folder).is_dir()]


def visible_paths() -> set[Path]:
    """All of this computer that the code may read: programs, Python and libraries."""
    python = [Path(sys.prefix), Path(sys.base_prefix), *library_folders(), *PACKAGES]
    system = {path for path in map(Path, SYSTEM_PATHS) if path.exists()}
    return system | {*python, *(path.resolve() for path in python)}


def processor_settings() -> dict[str, str]:
    """The variables, if any are set, that hold the libraries to an older processor."""
    return {name: os.environ[name] for name in _PROCESSOR_VARIABLES if name in os.environ}


def environment(scratch: Path, *more_to_import: Path) -> dict[str, str]:
    search = [PACKAGES[0].parent, *more_to_import, *library_folders()]
    variables = {f"{library}_NUM_THREADS": "1" for library in _THREAD_POOLS}
    variables |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(scratch))
    variables |= {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONPATH": os.pathsep.join(map(str, search)),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "USER": "student",
        "MPLBACKEND": "Agg",
        "LOKY_MAX_CPU_COUNT": "1",
        "HF_HUB_OFFLINE": "1",
        "SCENELAB_NO_INSTALLS": "1",
    }
    variables |= processor_settings()
    if os.name == "nt":  # which needs these to load libraries
        variables |= {name: os.environ[name] for name in ("SYSTEMROOT", "PATH")}
    return variables


def libraries_for(
    sources: Mapping[str, bytes], tasks: Collection[Task], assignment: Assignment
) -> list[str]:
    """Those to preload for these tasks. `sources` are the Python files of a submission."""
    others = {task.module for task in assignment.declared_tasks.values()}
    others -= {task.module for task in tasks}
    needs_torch = any(task.needs_torch for task in tasks)
    text = b"".join(source for path, source in sources.items() if Path(path).stem not in others)
    mentioned = (names for pattern, names in _PRELOADED.items() if re.search(pattern, text))
    # Wherever Numba is used, `prepare_process` must adapt it.
    uses_numba = any(b"numba" in source for source in sources.values())
    return [*chain.from_iterable(mentioned), *["numba"] * uses_numba, *["torch"] * needs_torch]


def prepare_process(libraries: Iterable[str]) -> set[str]:
    """Load these. Returns the modules that came along, for `make_way`."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # an interruption is not the code's own error
    import_module("numpy")
    gc.disable()  # loading makes many objects, and no garbage
    before = set(sys.modules)
    for module in libraries:
        with suppress(ImportError):  # it is reported if the student's code needs it
            import_module(module)
    if "numba" in sys.modules:  # There is one thread, and it would raise at a request for more.
        sys.modules["numba"].set_num_threads = lambda n: None  # type: ignore[attr-defined]
        import_module("scenelab.sift").dsift([[0] * 4] * 4, size=1)  # finishes its start
    gc.freeze()
    gc.enable()
    return set(sys.modules) - before - {*PROMISED_LIBRARIES, *_CORE_LIBRARIES}


def make_way(folder: Path, preloaded: Collection[str]) -> None:
    """Let a helper such as statistics.py be imported, as it is where nothing was preloaded."""
    for name in preloaded:
        if "." not in name and any(
            (folder / f).is_file() for f in (f"{name}.py", f"{name}/__init__.py")
        ):
            for module in [m for m in sys.modules if m.partition(".")[0] == name]:
                del sys.modules[module]


def seed_everything() -> None:
    """Give unseeded code the same numbers on every run, so that a regrade changes nothing."""
    numpy = import_module("numpy")
    random.seed(0)
    numpy.random.seed(0)
    numpy.random.bit_generator.randbits = random.Random(0).getrandbits  # default_rng()'s entropy
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(0)


def out_of_time(seconds: float) -> str:
    return (
        f"Your code was stopped after {seconds:.0f} s, far more than a slow solution "
        "needs. Look for a loop that never ends, in the function or at import."
    )


def out_of_memory(megabytes: int) -> str:
    return f"Your code used over {megabytes} MB of memory."


def signal_behind(status: int) -> int | None:
    """The signal that ended a process with this exit status, if one did."""
    number = -status if status < 0 else status - 128
    return number if number in signal.valid_signals() else None


def ended_early(status: int) -> str:
    if number := signal_behind(status):
        return f"Your code crashed Python: {signal.strsignal(number)}."
    return "Your code ended the Python process instead of returning. Does it call os._exit?"
