"""The grader's trouble is never the student's."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial

import numpy as np
import psutil
import pytest

from autograder.files import private_cache
from autograder.grading.grader import Grader
from autograder.lms.gradescope import container_advice, results
from autograder.sandbox import remote
from scenelab.checking.meter import Meter
from scenelab.workspace.files import write_files
from tests.helpers import SEED, hand_in, run, scenelab, tiny_images_after, totals, wait_for
from tests.shipped import SHIPPED, shipped, solution_files

pytestmark = pytest.mark.usefixtures("sandbox")

ON_A_THREAD = """
import concurrent.futures, os, sys, time
def work():
    os.nice(19)
    print(flush=True)
    while True: pass
concurrent.futures.ThreadPoolExecutor(1).submit(work).result()
"""


def test_queueing_on_another_thread_is_not_charged():
    """The thread shares one core with a program that takes nearly all of it."""
    core = [min(os.sched_getaffinity(0))]
    programs = [
        subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE)
        for code in (ON_A_THREAD, "while True: pass")
    ]
    try:
        programs[0].stdout.readline()
        for thread in (t for program in programs for t in psutil.Process(program.pid).threads()):
            os.sched_setaffinity(thread.id, core)
        meter, readings = Meter(programs[0].pid), []
        for _ in range(11):
            readings.append(meter.seconds_since_last_reading(meter.processes()))
            time.sleep(0.1)
        assert sum(readings[1:]) < 0.3
    finally:
        for program in programs:
            program.kill()
            program.communicate()


def kill_marked_workers(times, stop):
    """Kills only this test's own descendants, and of those the one that is waiting for `sleep`."""
    while times and not stop.wait(0.02):
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if times and process.cmdline() == ["sleep", "0.75"]:
                    process.parent().kill()
                    wait_for(lambda: not psutil.pid_exists(process.pid))  # noqa: B023
                    times -= 1


@pytest.mark.parametrize(("times", "total"), [(1, 11), (99, "not_graded")])
def test_a_worker_killed_from_outside_is_retried(course, times, total):
    code = "if len(p) > 99: __import__('subprocess').run(['sleep', '0.75'])"
    hand_in(course, "ann", tiny_images_after(code))
    killer = threading.Thread(target=kill_marked_workers, args=(times, stop := threading.Event()))
    killer.start()
    try:
        said = run(course, "grade", status=int(times > 1))
        assert killer.is_alive() == (times > 1) == ("ended from outside" in said)
    finally:
        stop.set()
        killer.join()
    assert totals(course) == {"ann": total}


def test_damaged_caches_are_made_again(tmp_path):
    write_files(tmp_path / "work", solution_files())
    seed = f"{SEED}, for images that no other test uses"

    def grade():
        grader = Grader(shipped(data="practice"), seed)
        return grader.exam, grader.grade(tmp_path / "work", SHIPPED.find_tasks(["tiny_images"]))

    exam, before = grade()
    image = exam.smallest.test_paths[0]
    image.write_bytes(image.read_bytes()[:200])
    assert grade()[1] == before and before.total == 5

    exam.once("trial", lambda: np.arange(99))
    (file,) = private_cache("outputs").glob("*/trial-*/*.npy")
    file.write_bytes(file.read_bytes()[:-8] + bytes(8))
    assert exam.once("trial", lambda: np.arange(99))[-1] == 98


def test_closed_pools_are_not_called_leftovers(tmp_path):
    code = (
        "if len(p) > 99:\n        import joblib, multiprocessing\n"
        "        with multiprocessing.get_context('spawn').Pool(1) as pool: pool.map(abs, [1])\n"
        "        joblib.Parallel(n_jobs=4)(joblib.delayed(abs)(n) for n in range(4))"
    )
    write_files(tmp_path, tiny_images_after(code))
    said = scenelab("grade", tmp_path, "--task", "tiny_images", "--data", "practice", "--json")
    result = json.loads(said)["tasks"]["tiny_images"]
    assert (result["points"], result["messages"]) == (5, [])


def test_an_interrupt_ends_grading_and_costs_nobody(course, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    for number in range(5):
        hand_in(course, f"s{number}", tiny_images_after("__import__('time').sleep(9999)"))
    command = [sys.executable, "-P", "-m", "scenelab", "course", "grade"]
    heeds = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # which a background job does not
    with subprocess.Popen(
        command, cwd=course.root, start_new_session=True, preexec_fn=heeds
    ) as grader:
        family = psutil.Process(grader.pid).children
        wait_for(lambda: len(family(recursive=True)) > 7)
        started = family(recursive=True)
        os.killpg(grader.pid, signal.SIGINT)
        assert grader.wait(40) == 1  # sooner than any worker's time limit
    wait_for(lambda: not any(p.is_running() and p.status() != "zombie" for p in started))
    assert set(totals(course).values()) == {"not_graded"}


def test_at_gradescopes_deadline_what_finished_keeps_its_score(course, tmp_path, monkeypatch):
    grader = Grader(course.assignment, SEED, deadline=1e12)
    begin = remote.RemoteStudent.begin

    def begin_late(self, task_id, *, hidden_data=False):
        if hidden_data and task_id == "nearest_neighbor":
            self._confinement = self._confinement._replace(deadline=0)
        begin(self, task_id, hidden_data=hidden_data)

    monkeypatch.setattr(remote.RemoteStudent, "begin", begin_late)
    write_files(tmp_path / "work", solution_files())
    written = results(course.assignment, grader.grade(tmp_path / "work"))
    first = written["tests"][0]
    assert (written["score"], first["visibility"]) == (5, "visible")
    assert (
        first["output"].startswith("nearest_neighbor: Not graded") and "ran out" in first["output"]
    )
    assert "6 GB" in container_advice(course.assignment)
