"""Make a student's zip, and list what is unfinished in it."""

import json
import zipfile
from pathlib import Path

from scenelab.answers import grade_id, is_blank
from scenelab.checks.summary import PublicResults
from scenelab.submission import code_files
from scenelab.tasks import QUESTIONS
from scenelab.workspace import Workspace


def make_zip(workspace: Workspace, target: Path) -> int:
    """Pack the code and the notebooks, and return how many files that is."""
    files = {file.relative_to(workspace.folder): file for file in code_files(workspace.folder)}
    files |= {Path(file.name): file for file in sorted(workspace.notebook_folder.glob("*.ipynb"))}
    partial = target.with_name(f".{target.name}.new")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, file in files.items():
            archive.write(file, name)
    partial.replace(target)
    return len(files)


def unfinished_work(workspace: Workspace) -> list[str]:
    results = PublicResults(workspace.folder, workspace.tasks)
    lines = [f"Task {task.id}: {results.state(task)}" for task in results.unfinished]
    for notebook in workspace.notebooks:
        try:
            file = workspace.notebook_folder / f"{notebook}.ipynb"
            cells = json.loads(file.read_bytes())["cells"]
        except (OSError, ValueError, KeyError):
            lines.append(f"Notebook {notebook}.ipynb is missing or cannot be read")
            continue
        answered = {grade_id(cell) for cell in cells if not is_blank("".join(cell["source"]))}
        lines += [
            f"Question {question.id} in {notebook}: no answer saved"
            for question in QUESTIONS.values()
            if question.notebook == notebook and question.id not in answered
        ]
    return lines or ["Every public check passes, and every question has an answer."]
