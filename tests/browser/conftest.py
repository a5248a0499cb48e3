import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest

from tests.helpers import need, need_library

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def page():
    """A page of headless Chromium, which can reach nothing but files and this machine."""
    need_library("playwright")
    from playwright.sync_api import expect, sync_playwright

    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    need(program, "Chromium on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        context = browser.new_context(viewport={"width": 1280, "height": 1000})
        context.set_default_timeout(90_000)
        context.route(
            lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), lambda r: r.abort()
        )
        yield context.new_page()
        browser.close()


@pytest.fixture
def jupyter(tmp_path):
    """Starts JupyterLab in a folder, and gives a function from a path to its address."""

    def start(folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
        options += ["--IdentityProvider.token=test", "--expose-app-in-browser"]
        options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
        options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
        env = os.environ | {
            f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "RUNTIME")
        }
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=env
        )
        stack.enter_context(server)
        stack.callback(server.terminate)
        while server.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return lambda path: f"http://127.0.0.1:{port}/{path}?token=test"
            time.sleep(0.2)
        pytest.fail("JupyterLab did not start")

    with ExitStack() as stack:
        yield start
