"""The `scenelab` command. Each command imports what it needs, so that starting is quick."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from scenelab.errors import DataError, ScenelabError
from scenelab.pipelines import PIPELINES

HAS_AUTOGRADER = (Path(__file__).resolve().parents[1] / "autograder").is_dir()


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (ScenelabError, DataError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """A computer-vision assignment, from tiny images to multi-view networks."""


@main.command()
@click.argument(
    "name", type=click.Choice(["scenes", "practice", "plugs", "modelnet10", "modelnet40"], False)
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
        folder = plugs.install() if name == "plugs" else practice.install()
    click.echo(f"{(load_objects if name in OBJECT_SETS else load_dataset)(name)}\nin {folder}")


@main.command()
@click.argument("tasks", nargs=-1)
@click.option("--pdb", "debug", is_flag=True, help="Open the debugger where your code raised.")
def check(tasks: tuple[str, ...], debug: bool) -> None:
    """Run the public checks on your student_code: of these TASKS, or of all."""
    from scenelab.checks.summary import PublicResults
    from scenelab.tasks import find_tasks
    from scenelab.workspace.folder import Workspace

    workspace = Workspace.find()
    results = PublicResults(workspace.folder, find_tasks(tasks) if tasks else workspace.tasks)
    click.echo(results.details() if tasks else results.overview())
    click.echo("\n" + results.next_step())
    if debug and results.first_error:
        import_module("pdb").post_mortem(results.first_error.__traceback__)
    elif results.first_error:
        click.echo("With --pdb, the debugger opens where your code raised.")
    sys.exit(1 if results.unfinished else 0)


@main.command()
@click.argument("pipeline", type=click.Choice(list(PIPELINES), False))
@click.option("--solution", help="`reference`, or a folder with student_code. Default: your own.")
@click.option("--data", "data_name", help="A data set's name, or a folder of your own.")
@click.option("--page", type=Path, help="Write the results page to this HTML file.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
def run(
    pipeline: str, solution: str | None, data_name: str | None, page: Path | None, as_json: bool
) -> None:
    """Train and test one whole method, and print its mean per-class accuracy."""
    start = time.perf_counter()
    from scenelab.datasets import describe_name
    from scenelab.metrics import mean_accuracy

    method, code = PIPELINES[pipeline], _solution(solution)
    if page and (page.is_dir() or not page.resolve().parent.is_dir()):
        raise ScenelabError(f"Cannot write {page}: name a file in a folder that exists.")
    dataset = method.load(data_name)
    click.echo(dataset, err=True)
    with redirect_stdout(sys.stderr), _faults_as_messages(getattr(code, "folder", None)):
        predicted = method.predict(code, dataset)
        accuracy = mean_accuracy(dataset.test_labels, predicted)
    result: dict[str, Any] = {"pipeline": pipeline, "dataset": dataset.name, "accuracy": accuracy}
    summary = f"{accuracy:.1%} mean per-class accuracy"
    if dataset.weights:
        result["weighted_accuracy"] = dataset.weighted_accuracy(predicted)
        summary += f", {result['weighted_accuracy']:.1%} weighted"
    result["seconds"] = round(time.perf_counter() - start, 2)
    text = f"{pipeline} on {describe_name(dataset.name)}: {summary}, in {result['seconds']:.1f} s"
    click.echo(json.dumps(result) if as_json else text)
    if page:
        import_module("scenelab.results").ResultsPage(pipeline, dataset, predicted).save(page)
        click.echo(f"Wrote {page}", err=True)


@contextmanager
def _faults_as_messages(student_folder: Path | None) -> Iterator[None]:
    from scenelab.checks.faults import describe, fault_from

    try:
        yield
    except ScenelabError, DataError:
        raise
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name in ("torch", "timm"):
            raise ScenelabError(
                "This needs PyTorch; `scenelab doctor` says how to get it."
            ) from error
        if student_folder is None:
            raise
        fault = fault_from(**describe(error, student_folder))
        raise ScenelabError(f"{fault}\n`scenelab check` says more.") from error


def _solution(name: str | None) -> Any:
    from scenelab.workspace.folder import find_workspace, require_code
    from scenelab.workspace.loading import StudentCode

    if name != "reference":
        return StudentCode(require_code(Path(name)) if name else find_workspace())
    if not HAS_AUTOGRADER:
        raise ScenelabError("A course release holds no reference solution.")
    return import_module("autograder.reference")


@main.command()
@click.option("--out", type=Path, help="Default: submission.zip in the assignment's folder.")
def submit(out: Path | None) -> None:
    """Make the zip to hand in, check it as the grader will, and say what is still open."""
    from scenelab.workspace.folder import Workspace
    from scenelab.workspace.hand_in import hand_in

    workspace = Workspace.find()
    for line in hand_in(workspace, out or workspace.folder / "submission.zip"):
        click.echo(line)


@main.command()
def doctor() -> None:
    """Say what is missing on this computer, and how to get it."""
    from scenelab.doctor import findings

    found = findings()
    if HAS_AUTOGRADER:
        found.append(import_module("autograder.cli").sandbox_finding())
    click.echo("\n".join(map(str, found)))
    sys.exit(1 if any(finding.fix and finding.required for finding in found) else 0)


if HAS_AUTOGRADER:
    import_module("autograder.cli").attach(main)
