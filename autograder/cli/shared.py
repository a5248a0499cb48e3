"""What the `scenelab course` commands have in common."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import click

assignment_option = click.option(
    "--assignment", "name", metavar="NAME", help="Needed where the course has several."
)


def in_course(command: Callable[..., None]) -> Callable[..., None]:
    """Give the command the course around the current folder, as its first argument."""

    @functools.wraps(command)
    def with_course(name: str | None, **options: Any) -> None:
        from autograder.course.opening import find_course

        command(find_course(name), **options)

    return assignment_option(with_course)


def say(lines: Iterable[str]) -> None:
    """Lines that hold students' names and files, which must not steer the terminal."""
    for line in lines:
        click.echo("".join(c if c.isprintable() else "?" for c in line))
