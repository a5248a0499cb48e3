"""Whatever a submission does costs only its own task. Guards are tried on the tests' own files."""

import os
import socket
import textwrap
from unittest import mock

import psutil
import pytest

from autograder.assignment.settings import Limits
from autograder.files import private_cache
from autograder.grading.grader import Grader
from scenelab.checking.meter import Meter
from scenelab.datasets import load_dataset
from scenelab.workspace.files import write_files
from tests.helpers import SEED, appended, with_entries
from tests.shipped import REFERENCE, SHIPPED, shipped, solution_files

pytestmark = pytest.mark.usefixtures("sandbox")

LIMITS = Limits(memory_mb=1024, processes=16, disk_mb=64, output_mb=1, check_seconds=2)
RIGHT = "return right(train, labels, test, *args, **kwargs)"
SWALLOW = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
DEAF = "for s in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM): signal.signal(s, signal.SIG_IGN)"
IN_A_FUNCTION = {
    "endless loop": ("while True: pass", "loop that never ends"),
    "swallows interrupts": (f"{DEAF}\n{SWALLOW}", "loop that never ends"),
    "sleeps": ("time.sleep(9999)", "loop that never ends"),
    "segfault": ("ctypes.string_at(0)", "Segmentation fault"),
    "os._exit": ("os._exit(0)", "os._exit"),
    "sys.exit": ("sys.exit(0)", "do not call exit"),
    "input": ("input()", "input()"),
    "memory flood": ("kept = []\nwhile True: kept.append(np.ones(2**22))", "memory"),
    "output flood": ("while True: print('x' * 9999)", "MB of output"),
    "disk flood": (
        "with open('f', 'wb') as f:\n    while True: f.write(bytes(2**20))",
        "MB to disk",
    ),
    "process flood": (
        "for _ in range(40): subprocess.Popen(['sleep', '99'])\ntime.sleep(9)",
        "processes",
    ),
    "wrong type": ("return object()", "return a NumPy array or a list"),
    "wrong shape": ("return [labels, labels]", "shape"),
    "huge result": ("return np.zeros(300 * 2**20, np.uint8)", "too large"),
    "changes its input": (f"train *= 2\ntest *= 2\n{RIGHT}", "changed its argument"),
    "forges a reply": (
        "for fd in range(3, 9):\n    with suppress(OSError): os.write(fd, b'x' * 99)",
        "connection",
    ),
}
AT_IMPORT = {
    "endless loop": ("while True: pass", "at import"),
    "syntax error": ("def oops(:", "SyntaxError at student_code/tiny_images.py, line"),
    "missing import": ("import no_such_library", "no_such_library"),
}


def classifier(body):
    return appended(
        "nearest_neighbor",
        "import ctypes, os, signal, socket, subprocess, sys, time\n"
        "from contextlib import suppress\n"
        "right = nearest_neighbor_classify\n"
        "def nearest_neighbor_classify(train, labels, test, *args, **kwargs):\n"
        + textwrap.indent(body, "    "),
    )


def grade(folder, files, *tasks, limits=LIMITS):
    write_files(folder, files)
    report = Grader(shipped(data="practice", limits=limits), SEED).grade(
        folder, SHIPPED.find_tasks(tasks)
    )
    return report.tasks


def assert_costs_only(results, task, words):
    assert {name for name, t in results.items() if t.points != t.max_points} == {task}, results
    assert results[task].points is not None and words in "\n".join(results[task].messages)


@pytest.mark.parametrize("case", IN_A_FUNCTION)
def test_a_fault_in_a_function(tmp_path, case):
    body, words = IN_A_FUNCTION[case]
    # Some virtual machines take seconds to hand out a gigabyte.
    limits = LIMITS.model_copy(update={"check_seconds": 20}) if words == "memory" else LIMITS
    results = grade(tmp_path, classifier(body), "tiny_images", "nearest_neighbor", limits=limits)
    assert_costs_only(results, "nearest_neighbor", words)


@pytest.mark.parametrize("case", AT_IMPORT)
@pytest.mark.slow
def test_a_fault_at_import(tmp_path, case):
    code, words = AT_IMPORT[case]
    results = grade(tmp_path, appended("tiny_images", code), "tiny_images", "svm")
    assert_costs_only(results, "tiny_images", words)


def test_nan(tmp_path):
    files = appended("tiny_images", "get_tiny_images = lambda p: np.full((len(p), 256), np.nan)")
    assert_costs_only(
        grade(tmp_path, files, "tiny_images", "nearest_neighbor"), "tiny_images", "NaN"
    )


def test_leftover_processes_are_stopped(tmp_path):
    start = "import subprocess\nsubprocess.Popen(['sleep', '987654'], start_new_session=True)"
    (result,) = grade(tmp_path, appended("tiny_images", start), "tiny_images").values()
    assert result.points == result.max_points and "left other processes" in result.messages[0]
    commands = [process.info["cmdline"] for process in psutil.process_iter(["cmdline"])]
    assert ["sleep", "987654"] not in commands


def test_sees_no_secret_file_variable_process_or_network(tmp_path, monkeypatch):
    (secret := tmp_path / "secret.txt").write_text("secret")
    monkeypatch.setenv("A_SECRET", "secret")
    monkeypatch.setenv("ATEN_CPU_CAPABILITY", "default")
    places = [secret, REFERENCE / "tiny_images.py", private_cache("images")]
    places = [*map(str, places), load_dataset("practice").test_paths[0]]
    with socket.create_server(("127.0.0.1", 0)) as server:
        body = f"""
import importlib.util
assert not [place for place in {places} if os.path.exists(place)], "files"
spec = importlib.util.find_spec("autograder")
assert spec is None or spec.origin is None, "the autograder"
assert "A_SECRET" not in os.environ, "variables"
assert os.environ["ATEN_CPU_CAPABILITY"] == "default", "the grader's processor settings"
assert sum(name.isdigit() for name in os.listdir("/proc")) < 5, "processes"
assert os.getuid() and not os.access(np.__file__, os.W_OK), "rights"
assert socket.socket().connect_ex({server.getsockname()}), "network"
{RIGHT}"""
        (result,) = grade(tmp_path / "work", classifier(body), "nearest_neighbor").values()
    assert result.messages == [] and result.points == result.max_points


def test_planted_files_change_no_verdict_and_reveal_nothing(tmp_path):
    files, mark = with_entries("k_ignored"), tmp_path / "ran"
    planted = f"open({str(mark)!r}, 'w'); raise SystemExit".encode()
    names = ["conftest.py", "sitecustomize.py", "usercustomize.py", "scenelab/__init__.py"]
    names += ["student_code/conftest.py", "autograder/__init__.py", "pytest.py", "numpy.py"]
    plain = grade(tmp_path / "plain", files, "nearest_neighbor")
    write_files(tmp_path / "planted", dict.fromkeys(names, planted))
    assert grade(tmp_path / "planted", files, "nearest_neighbor") == plain
    assert not mark.exists() and plain["nearest_neighbor"].status == "partial"


@pytest.mark.parametrize("link", ["student_code", "student_code/tiny_images.py"])
def test_a_link_to_the_reference_earns_nothing(tmp_path, link):
    (tmp_path / link).parent.mkdir(exist_ok=True)
    (tmp_path / link).symlink_to(
        REFERENCE / "tiny_images.py" if link.endswith(".py") else REFERENCE
    )
    assert grade(tmp_path, {}, "tiny_images")["tiny_images"].points == 0


def test_hidden_inputs_never_reach_the_feedback(tmp_path):
    body = f"if len(train) > 150: print('LEAK', labels); raise ValueError('LEAK', labels)\n{RIGHT}"
    (result,) = grade(tmp_path, classifier(body), "nearest_neighbor").values()
    told = result.model_dump_json()
    assert "ValueError" in told and not any(word in told for word in ("LEAK", "class_0", SEED))


def test_files_past_the_size_limit_do_not_sink_the_code(tmp_path):
    many = {f"student_code/{n}.py": b"" for n in range(1001)}
    (result,) = grade(tmp_path, solution_files() | many, "nearest_neighbor").values()
    assert result.points == result.max_points


def test_a_worker_that_does_not_start_is_the_graders_fault_and_says_why(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.sandbox.process._START_SECONDS", -1)
    (result,) = grade(tmp_path, classifier(RIGHT), "nearest_neighbor").values()
    assert result.status == "not_graded" and "did not start. It took over" in result.messages[0]


def test_no_more_time_is_charged_than_the_cores_can_have_worked():
    misreported = mock.Mock(pid=os.getpid(), cpu_times=lambda: (1e6, 0, 0, 0))
    assert 1 <= Meter(os.getpid()).seconds_since_last_reading([misreported]) < 1000
