"""The files that students are given beside the notebooks."""

import tomlkit

from autograder.assignment.content import CHECKS, README, part_of
from autograder.assignment.full import FullAssignment
from autograder.files import PROJECT, STUDENT_SIDE, digest
from autograder.release.lessons import released_lessons
from autograder.release.stubs import stub_files
from scenelab.workspace.files import list_folder
from scenelab.workspace.folder import RELEASED_CHECKS
from scenelab.workspace.work import ASSIGNMENT_FILE


def release_files(assignment: FullAssignment) -> dict[str, bytes]:
    return _engine_files() | content_files(assignment)


def content_files(assignment: FullAssignment) -> dict[str, bytes]:
    """Those that come from the assignment's own content and settings."""
    files = stub_files(assignment) | public_files(assignment)
    if README in assignment.content:
        files[README] = assignment.content[README]
    return files


def public_files(assignment: FullAssignment) -> dict[str, bytes]:
    """What `Workspace.at` reads: the tasks and their public checks."""
    checks = part_of(assignment.content, CHECKS)
    files = {f"{RELEASED_CHECKS}/{path}": data for path, data in checks.items()}
    return files | {ASSIGNMENT_FILE: assignment.to_json().encode()}


def release_version(assignment: FullAssignment) -> str:
    """Changes with whatever the instructor has put into the release."""
    lessons = released_lessons(assignment).items()
    texts = [(name, cell["source"]) for name, cells in lessons for cell in cells]
    return digest(sorted(content_files(assignment).items()), texts)


def _engine_files() -> dict[str, bytes]:
    as_they_are = ("run.py", "LICENSE", ".devcontainer.json")
    files = {name: (PROJECT / name).read_bytes() for name in as_they_are}
    files["environment.yml"] = _student_environment().encode()
    for package in STUDENT_SIDE:
        for file in list_folder(package):
            path = f"{package.name}/{file.path}"
            is_check = path.startswith(f"{RELEASED_CHECKS}/")
            if path == f"{RELEASED_CHECKS}/__init__.py" or not (file.is_folder or is_check):
                files[path] = file.read()
    return files | {"pyproject.toml": _student_project(digest(sorted(files.items()))).encode()}


def _student_environment() -> str:
    text = (PROJECT / "environment.yml").read_text()
    return text.replace("[deep,cluster,dev]", "[deep]")


def _student_project(engine: str) -> str:
    """Without the autograder, and so without the instructor's commands.

    run.py shares an environment among the releases in which this is equal, so it names the engine.
    """
    whole = tomlkit.parse((PROJECT / "pyproject.toml").read_text()).unwrap()
    project, tools = whole["project"], whole["tool"]["setuptools"]
    project["optional-dependencies"] = {"deep": project["optional-dependencies"]["deep"]}
    del project["entry-points"], project["readme"]
    ours = [package.name for package in STUDENT_SIDE]
    packaging = {
        "packages": {"find": {"include": [f"{name}*" for name in ours]}},
        "package-data": {name: tools["package-data"][name] for name in ours},
    }
    return tomlkit.dumps(
        {
            "build-system": whole["build-system"],
            "project": project,
            "tool": {"setuptools": packaging, "scenelab": {"engine": engine}},
        }
    )
