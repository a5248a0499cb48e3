"""The process that `rehearsal` starts: ``python -m ... STAGE TASK ...``.

It imitates the sandbox closely enough to show honest mistakes. It is no guard against anything.
"""

import errno
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from scenelab.checking import conditions


class Surroundings:
    """While `active`, the network and the rest of this computer seem not to exist."""

    def __init__(self, stage: Path) -> None:
        system = ["/dev", "/proc", "/sys", "/System", "/Library", os.environ.get("SYSTEMROOT")]
        system.append(os.environ.get("NUMBA_CACHE_DIR"))
        self._visible = {*conditions.visible_paths(), stage, *map(Path, filter(None, system))}
        self.active = False
        sys.addaudithook(self._watch)

    def _watch(self, event: str, arguments: Any) -> None:
        if not self.active:
            return
        if event == "socket.getaddrinfo" or (
            event == "socket.connect" and isinstance(arguments[1], tuple)
        ):
            raise OSError(errno.ENETUNREACH, "Grading has no network")
        is_file_event = event in ("open", "os.listdir", "os.scandir", "os.mkdir", "os.chdir")
        if not is_file_event or not isinstance(arguments[0], str | os.PathLike):
            return
        path = Path(os.path.abspath(arguments[0]))  # noqa: PTH100 (links are not followed)
        if not self._visible.isdisjoint([path, *path.parents]) or path.name == os.devnull:
            return
        writes = event == "os.mkdir" or (event == "open" and arguments[2] & os.O_CREAT)
        if writes and path.parent == Path("/tmp"):  # the sandbox has an empty one of its own
            self._visible.add(path)
        elif path != conditions.PACKAGES[0].parent:
            raise FileNotFoundError(errno.ENOENT, "Grading sees only what you hand in", str(path))


def main(stage: Path, task_ids: list[str]) -> None:
    from scenelab.hand_in.rehearsal import PACKED, STARTED, VERDICTS, Verdict
    from scenelab.workspace.folder import Workspace
    from scenelab.workspace.loading import python_sources

    workspace = Workspace.at(stage)
    tasks = workspace.assignment.find_tasks(task_ids)
    sources = python_sources(stage / PACKED, workspace.assignment)
    libraries = conditions.libraries_for(sources, tasks, workspace.assignment)
    preloaded = conditions.prepare_process(libraries)

    from scenelab.checking.student import LocalStudent, Probe
    from scenelab.checking.summary import PublicResults

    surroundings = Surroundings(stage)

    class GradedStudent(LocalStudent):
        def _run(self, probe: Probe, *args: Any, **kwargs: Any) -> Any:
            conditions.seed_everything()
            surroundings.active = True
            try:
                return super()._run(probe, *args, **kwargs)
            finally:
                surroundings.active = False

    (stage / STARTED).touch()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    for task in tasks:  # each on a fresh copy, with nothing that an earlier one saved
        os.chdir(folder := shutil.copytree(stage / PACKED, stage / task.id))
        conditions.make_way(folder, preloaded)
        results = PublicResults(workspace, [task], GradedStudent(folder, workspace.assignment))
        verdict = Verdict(not results.unfinished, results.details())
        (stage / "verdict").write_text(json.dumps(verdict))
        (stage / "verdict").replace(stage / VERDICTS / task.id)
        os.chdir(stage)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
