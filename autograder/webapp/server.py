"""Serve the marking app on this machine alone."""

import asyncio
import errno
import gc
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application

from autograder.course.address import HOST, Address
from autograder.course.layout import Course
from autograder.files import digest
from autograder.webapp import changes, views
from autograder.webapp.desk import Desk
from scenelab.workspace.work import MB

MAX_REQUEST_MB = 10
_ROUTES = {
    "/": views.Home,
    "/question": views.Question,
    "/answer": views.Answer,
    "/alike": views.Alike,
    "/student": views.Student,
    "/code": views.Code,
    "/feedback": views.Feedback,
    r"/files/(\w+)/(.+)": views.HandedIn,
    r"/scripts/([a-z]+\.js)": views.Script,
    "/marks": changes.Marks,
    "/rubric": changes.Rubrics,
}


def serve(course: Course, address: Address, when_ready: Callable[[Address], None]) -> None:
    """Until it is interrupted. If the port is taken, a free one is used."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Desk(course) as desk, suppress(KeyboardInterrupt):
        for question in desk.scheme.questions:  # now, so that no page waits for it
            desk.index.groups(question)
        gc.freeze()  # or a collection would now and then hold up a key press
        asyncio.run(_serve(desk, address, when_ready))


async def _serve(desk: Desk, address: Address, when_ready: Callable[[Address], None]) -> None:
    # A browser sends one machine's cookies to all its ports, so each token's has its own name.
    shared = {
        "desk": desk,
        "token": address.token,
        "cookie": f"scenelab-{digest(address.token)[:8]}",
    }
    app = Application(
        [(path, handler, shared) for path, handler in _ROUTES.items()], log_function=lambda _: None
    )
    sockets = _listen(address.port)
    HTTPServer(app, max_body_size=MAX_REQUEST_MB * MB).add_sockets(sockets)
    when_ready(address._replace(port=sockets[0].getsockname()[1]))
    await asyncio.Event().wait()


def _listen(port: int) -> list[socket.socket]:
    try:
        return bind_sockets(port, HOST)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return bind_sockets(0, HOST)
