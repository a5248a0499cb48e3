import signal
import subprocess
import sys
import time

import pytest

from scenelab import parallel


@pytest.fixture(autouse=True)
def several_threads(monkeypatch):
    monkeypatch.setattr(parallel, "core_count", lambda: 3)


def test_prints_come_in_the_order_of_a_plain_loop(capsys):
    def talk(number):
        print("begin", number)
        time.sleep(0.01 * (number % 3 == 0))
        print("end", number)
        return 1 / (7 - number)

    with pytest.raises(ZeroDivisionError):
        parallel.map_threads(talk, range(12))
    assert capsys.readouterr().out == "".join(f"begin {i}\nend {i}\n" for i in range(8))


def test_an_interrupt_ends_an_endless_loop():
    script = (
        "import signal, time\n"
        "from scenelab import parallel\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "parallel.core_count = lambda: 2\n"
        "def loop(number):\n"
        "    time.sleep(0.2)\n"
        "    print('looping', flush=True)\n"
        "    while True: pass\n"
        "try: parallel.map_threads(loop, range(9))\n"
        "except KeyboardInterrupt: print(parallel.map_threads(abs, [-1, -2]))\n"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as run:
        try:
            assert run.stdout.readline() == "looping\n"
            run.send_signal(signal.SIGINT)
            assert run.communicate(timeout=30)[0] == "[1, 2]\n"
        finally:
            run.kill()
