"""The tasks for which notebooks use someone else's solution, until it is given back.

Each loan is a file in a hidden folder, which names the module that lends.
"""

from scenelab.workspace.folder import Workspace

FOLDER = ".borrowed"


def loans(workspace: Workspace) -> dict[str, str]:
    """By a task's id, the module that has its functions."""
    files = (workspace.folder / FOLDER / name for name in workspace.assignment.tasks)
    return {file.name: file.read_text("utf-8") for file in files if file.is_file()}


def lend(workspace: Workspace, task_id: str, module: str) -> None:
    (workspace.folder / FOLDER).mkdir(exist_ok=True)
    (workspace.folder / FOLDER / task_id).write_text(module, "utf-8")


def end_loan(workspace: Workspace, task_id: str) -> None:
    (workspace.folder / FOLDER / task_id).unlink(missing_ok=True)
