"""The functions that a release holds ready-made, because no student is asked to write them."""

import re
from functools import lru_cache

from autograder.assignment.full import FullAssignment
from autograder.assignment.solutions import names_bound
from autograder.release.lessons import released_lessons


@lru_cache(maxsize=4)
def supplied_functions(assignment: FullAssignment) -> dict[str, str]:
    """Each function of a skipped or unassigned task that is needed, with what needs it."""
    needs: dict[str, str] = {}
    for notebook, cells in released_lessons(assignment).items():
        code = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code")
        for name in [*re.findall(r"\bstudent\.(\w+)", code), *assignment.calls.get(notebook, [])]:
            needs.setdefault(name, notebook)
    for task in assignment.tasks.values():
        needs |= dict.fromkeys(task.functions, task.id)

    tasks = assignment.task_of_function
    pending = [name for name in needs if name in tasks]
    while pending:  # a solution may call another task's function
        function = pending.pop()
        statements = assignment.solution_of(tasks[function]).used_by([function])
        used = {name for statement in statements for name in names_bound(statement)}
        for name in sorted(used & tasks.keys() - needs.keys()):
            needs[name] = function
            pending.append(name)
    return {
        name: needs[name]
        for name, task in tasks.items()
        if name in needs and task.id not in assignment.tasks
    }
