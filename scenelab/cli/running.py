"""The commands that run a whole method. Each imports what it needs, so that starting is quick."""

import json
import operator
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scenelab.errors import DataError, ScenelabError
from scenelab.pipelines import PIPELINES

if TYPE_CHECKING:
    from scenelab.datasets import Dataset


@click.command()
@click.argument("pipeline", type=click.Choice(list(PIPELINES), False))
@click.option("--solution", help="`reference`, or a folder with student_code. Default: your own.")
@click.option("--data", "data_name", help="A data set's name, or a folder of your own.")
@click.option("--page", type=Path, help="Write the results page to this HTML file.")
@click.option("--save", "model_file", type=Path, help="Keep the trained model in this file.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
def run(
    pipeline: str,
    solution: str | None,
    data_name: str | None,
    page: Path | None,
    model_file: Path | None,
    as_json: bool,
) -> None:
    """Train and test one whole method, and print its mean per-class accuracy."""
    start = time.perf_counter()
    from scenelab.datasets import describe_name
    from scenelab.metrics import mean_accuracy
    from scenelab.survey import survey

    method, code = PIPELINES[pipeline], _solution(solution)
    for file in filter(None, (page, model_file)):
        if file.is_dir() or not file.resolve().parent.is_dir():
            raise ScenelabError(f"Cannot write {file}: name a file in a folder that exists.")
    dataset = method.load(data_name)
    click.echo(dataset, err=True)
    for remark in survey(dataset, of_objects=method.takes_objects):
        click.echo(remark, err=True)
    with redirect_stdout(sys.stderr), _faults_as_messages(getattr(code, "folder", None)):
        if model_file:
            predicted = _train_and_save(pipeline, code, dataset, model_file)
        else:
            predicted = method.predict(code, dataset)
        accuracy = mean_accuracy(dataset.test_labels, predicted)
    result: dict[str, Any] = {"pipeline": pipeline, "dataset": dataset.name, "accuracy": accuracy}
    summary = f"{accuracy:.1%} mean per-class accuracy"
    if dataset.from_meshes:
        right = sum(map(operator.eq, dataset.test_labels, predicted, strict=True))
        result["object_accuracy"] = int(right) / len(predicted)
        summary += f", {result['object_accuracy']:.1%} of the objects"
    if dataset.weights:
        result["weighted_accuracy"] = dataset.weighted_accuracy(predicted)
        summary += f", {result['weighted_accuracy']:.1%} weighted"
    result["seconds"] = round(time.perf_counter() - start, 2)
    text = f"{pipeline} on {describe_name(dataset.name)}: {summary}, in {result['seconds']:.1f} s"
    click.echo(json.dumps(result) if as_json else text)
    if page:
        import_module("scenelab.results").ResultsPage(pipeline, dataset, predicted).save(page)
        click.echo(f"Wrote {page}", err=True)


def _train_and_save(pipeline: str, code: Any, data: Dataset, file: Path) -> Sequence[str]:
    """Returns what the saved model calls the test examples."""
    from scenelab.models.file import Facts, write_model
    from scenelab.models.methods import fit_model, model_scores

    facts = Facts(
        pipeline=pipeline,
        classes=data.classes,
        from_meshes=data.from_meshes,
        from_screenshots=data.from_screenshots,
        code=_digest_of(code),
    )
    write_model(model := fit_model(code, data, facts), file)
    click.echo(f"Wrote {file}", err=True)
    return [facts.classes[i] for i in model_scores(code, model, data.test_paths).argmax(axis=1)]


@click.command()
@click.argument("model_file", metavar="FILE", type=Path)
@click.argument("paths", nargs=-1, required=True, type=Path)
@click.option("--solution", help="A folder with student_code. Default: as when it was saved.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every class's score.")
def predict(model_file: Path, paths: Sequence[Path], solution: str | None, as_json: bool) -> None:
    """Label images, folders of views or meshes, with a model from `run --save FILE`."""
    from scenelab.models.file import read_model
    from scenelab.models.inputs import examples_at
    from scenelab.models.methods import model_scores

    facts = (model := read_model(model_file)).facts
    code = _solution(solution or (None if facts.code else "reference"))
    if _digest_of(code) != facts.code:
        click.echo("The code has changed since this model was trained with it.", err=True)
    if not (examples := examples_at(paths, facts)):
        raise DataError("None of the meshes can be read.")
    with redirect_stdout(sys.stderr), _faults_as_messages(getattr(code, "folder", None)):
        scores = model_scores(code, model, list(map(str, examples.values())))
    rows = []
    for path, own in zip(examples, scores.tolist(), strict=True):
        ranked = dict(sorted(zip(facts.classes, own, strict=True), key=lambda pair: -pair[1]))
        rows.append({"path": str(path), "label": next(iter(ranked)), "scores": ranked})
    click.echo(json.dumps(rows) if as_json else _table(rows))


def _table(rows: Sequence[dict[str, Any]]) -> str:
    lines = [["Path", "Label", "Score", "Runner-up", "Score"]]
    for row in rows:
        (label, best), (other, second) = list(row["scores"].items())[:2]
        cells = row["path"], label, f"{best:.2f}", other, f"{second:.2f}"
        lines.append([cell if cell.isprintable() else ascii(cell) for cell in cells])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    padded = ("  ".join(map(str.ljust, line, widths, strict=True)) for line in lines)
    return "\n".join(line.rstrip() for line in padded)


def _digest_of(code: Any) -> str:
    """Empty for the reference."""
    from scenelab.workspace.loading import StudentCode

    return code.digest() if isinstance(code, StudentCode) else ""


@contextmanager
def _faults_as_messages(student_folder: Path | None) -> Iterator[None]:
    from scenelab.checking.faults import describe, fault_from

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
    from scenelab.workspace.folder import Workspace, require_code
    from scenelab.workspace.loading import StudentCode

    if name != "reference":
        workspace = Workspace.at(require_code(Path(name))) if name else Workspace.find()
        return StudentCode(workspace.folder, workspace.assignment)
    main: Any = click.get_current_context().find_root().command
    main.extend()
    if name not in main.solutions:
        raise ScenelabError("A course release holds no reference solution.")
    return main.solutions[name]()
