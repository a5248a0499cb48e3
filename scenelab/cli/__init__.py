"""The `scenelab` command. Each command imports what it needs, so that starting is quick."""

import atexit
import gc
import io
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from scenelab.cli.doctor import Finding, findings
from scenelab.cli.running import predict, run
from scenelab.errors import DataError, ScenelabError

ENTRY_POINTS = "scenelab.commands"  # each is a function that takes `main`, and adds to it
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class Commands(click.Group):
    """The students' commands, and whatever other installed packages add."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.solutions: dict[str, Callable[[], Any]] = {}  # for `run --solution NAME`
        self.examinations: list[Callable[[], Finding]] = []  # for `doctor`
        self._is_extended = False

    def extend(self) -> None:
        """Only when it is needed, since looking for entry points takes a while."""
        from importlib.metadata import entry_points

        if not self._is_extended:
            self._is_extended = True
            for entry_point in entry_points(group=ENTRY_POINTS):
                entry_point.load()(self)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in self.commands:
            self.extend()
        return super().get_command(context, name)

    def list_commands(self, context: click.Context) -> list[str]:
        self.extend()
        return super().list_commands(context)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:  # as after `| head`, which click ends quietly
            raise
        except (ScenelabError, DataError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """A computer-vision assignment, from tiny images to multi-view networks."""
    # Libraries make a million objects as they load. Looking for garbage among them, again and
    # again and then at exit, would take a quarter of a short command's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # Redirected output on Windows has no arrows or Greek letters, and printing one would raise.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@main.command()
@click.argument(
    "name",
    type=click.Choice(
        ["scenes", "practice", "hard-plugs", "plugs", "modelnet10", "modelnet40"], False
    ),
)
@click.option("--from", "source", type=Path, help="An archive or folder, in place of a download.")
@click.option("--rig", type=click.Choice(["ring", "cad"]), default="ring", help="For ModelNet.")
def data(name: str, source: Path | None, rig: str) -> None:
    """Download, import or generate a data set."""
    from data_scripts import modelnet, plugs, practice, scenes
    from scenelab.datasets import OBJECT_SETS, load_dataset, load_objects

    if name in modelnet.EDITIONS:
        folder = modelnet.install(name, source, rig)
    elif name == "scenes":
        folder = scenes.install(source)
    elif source:
        raise ScenelabError(f"{name} is generated, so it takes no --from.")
    else:
        folder = plugs.install(name=name) if name in plugs.MESHES else practice.install()
    click.echo(f"{(load_objects if name in OBJECT_SETS else load_dataset)(name)}\nin {folder}")


@main.command()
@click.argument("tasks", nargs=-1)
@click.option("--pdb", "debug", is_flag=True, help="Open the debugger where your code raised.")
def check(tasks: tuple[str, ...], debug: bool) -> None:
    """Run the public checks on your student_code: of these TASKS, or of all."""
    from scenelab.checking.summary import PublicResults
    from scenelab.workspace.folder import Workspace

    workspace = Workspace.find()
    assignment = workspace.assignment
    results = PublicResults(workspace, assignment.find_tasks(tasks or assignment.tasks))
    click.echo(results.details() if tasks else results.overview())
    click.echo("\n" + results.next_step(notebooks=() if tasks else assignment.notebooks))
    if debug and results.first_error:
        import_module("pdb").post_mortem(results.first_error.__traceback__)
    elif results.first_error:
        click.echo("With --pdb, the debugger opens where your code raised.")
    sys.exit(1 if results.unfinished else 0)


main.add_command(run)
main.add_command(predict)


@main.command()
@click.option("--out", type=Path, help="Default: submission.zip in the assignment's folder.")
def submit(out: Path | None) -> None:
    """Make the zip to hand in, check it as the grader will, and say what is still open."""
    from scenelab.hand_in.packing import hand_in
    from scenelab.workspace.folder import Workspace

    workspace = Workspace.find()
    for line in hand_in(workspace, out or workspace.folder / "submission.zip"):
        click.echo(line)


@main.command()
def doctor() -> None:
    """Say what is missing on this computer, and how to get it."""
    main.extend()
    found = [*findings(), *(examine() for examine in main.examinations)]
    click.echo("\n".join(map(str, found)))
    sys.exit(1 if any(finding.fix and finding.required for finding in found) else 0)
