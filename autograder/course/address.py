"""Where `course mark` listens. It stays the same, so that open pages outlive a restart."""

import secrets
from pathlib import Path
from typing import NamedTuple

from autograder.course.layout import Course
from autograder.files import digest, private_cache, read_note, write_note, write_whole

HOST = "127.0.0.1"
_PORTS = range(20_000, 30_000)  # below those that systems hand out by themselves


class Address(NamedTuple):
    port: int
    token: str

    @property
    def without_token(self) -> str:
        return f"http://{HOST}:{self.port}/"

    @property
    def link(self) -> str:
        return f"{self.without_token}?token={self.token}"


def marking_address(course: Course, *, new_token: bool = False) -> Address:
    """The token is this account's own, and is kept where no other can read it."""
    key = digest(str(course.root.resolve()), course.name)
    note = private_cache("marking") / f"{key}.json"
    if new_token or not (token := read_note(note).get("token")):
        write_note(note, {"token": (token := secrets.token_urlsafe(24))})
    return Address(_PORTS[int(key, 16) % len(_PORTS)], token)


def opening_page(address: Address) -> Path:
    """It leads a browser to the link. On its command line, other users could read the token."""
    file = private_cache("marking") / f"open-{address.port}.html"
    write_whole(file, f'<meta http-equiv="refresh" content="0; url={address.link}">')
    return file
