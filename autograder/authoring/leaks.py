"""Find what students must not have among the files that they would be given."""

import ast
import re
from collections.abc import Iterator, Mapping

from autograder.assignment import guides
from autograder.assignment.content import CHECKS, HIDDEN, NOTEBOOKS, REFERENCE, part_of
from autograder.assignment.full import FullAssignment
from autograder.assignment.lessons import is_answer_cell
from autograder.assignment.solutions import Definition, lines_of, names_bound
from autograder.release.build import content_files
from autograder.release.lessons import released_lessons
from autograder.release.supplied import supplied_functions
from scenelab.workspace.folder import RELEASED_CHECKS
from scenelab.workspace.work import PACKAGE

# Anything shorter, in characters without white space, may be there by chance.
_SHORTEST_LINE, _SHORTEST_SECRET = 12, 25
_SHARE_THAT_LEAKS = 0.6  # of a solution's text, in one file


def leaks(assignment: FullAssignment, seed: str, added: Mapping[str, bytes]) -> Iterator[str]:
    """`added` has the files that are released as the instructor left them, by their full paths."""
    yield from _unmarked_helpers(assignment)
    secrets = _secrets(assignment) | {"the secret seed": [seed]}
    texts = {file: data.decode(errors="replace") for file, data in added.items()}
    for file, text in (_released_texts(assignment) | texts).items():
        text = _squeezed(text)
        for name, lines in secrets.items():
            found = sum(len(line) for line in lines if line in text)
            if found >= max(_SHORTEST_SECRET, _SHARE_THAT_LEAKS * sum(map(len, lines))):
                yield f"{file} would give students {name}. Take it out."


def _unmarked_helpers(assignment: FullAssignment) -> Iterator[str]:
    """A helper outside the markers is released. That is meant only if a docstring offers it."""
    for task in assignment.tasks.values():
        module = assignment.solution_of(task)
        used = module.used_by(task.functions, stop_at=assignment.task_of_function)
        own = (module.definitions[name] for name in task.functions)
        documented = [
            part for node in own for part in ast.walk(node) if isinstance(part, Definition)
        ]
        offered = re.findall(r"\w+", " ".join(ast.get_docstring(part) or "" for part in documented))
        in_solutions = {
            part.id
            for node in used
            for part in ast.walk(node)
            if isinstance(part, ast.Name) and module.is_solution(part.lineno)
        }
        for node in (node for node in used if not module.is_solution(node.lineno)):
            is_own_code = isinstance(node, Definition) or getattr(node, "level", 0) > 0
            helpers = (names_bound(node) & in_solutions) - {*assignment.task_of_function, *offered}
            if is_own_code and helpers:
                yield (
                    f"{module.file}, line {node.lineno}: students would get {min(helpers)}, which "
                    f"the solution of {task.id} uses. Put it between solution markers. To give it "
                    "to them, name it in the task's docstring."
                )


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _secrets(assignment: FullAssignment) -> dict[str, list[str]]:
    """The pieces of each, without white space."""
    secrets = {}
    for function, task in assignment.task_of_function.items():
        module = assignment.reference.get(task.module)
        if not module or function in supplied_functions(assignment):
            continue
        statements = module.used_by([function], stop_at=assignment.task_of_function)
        numbers = [n for node in statements for n in lines_of(node) if module.is_solution(n)]
        lines = (_squeezed(module.lines[number]) for number in numbers)
        code = (line for line in lines if not line.startswith(("#", "import", "from")))
        secrets[f"the solution of {function}"] = [c for c in code if len(c) >= _SHORTEST_LINE]
    for name in assignment.declared_questions:
        if model := guides.model_answer(assignment, name):
            answer = model.answer.strip().removeprefix("```python").removesuffix("```")
            secrets[f"the model answer to {name}"] = list(map(_squeezed, answer.split(". ")))
    for name, data in part_of(assignment.content, HIDDEN, ".py").items():
        if data != assignment.content.get(f"{CHECKS}/{name}"):  # the same checks on other numbers
            secrets[f"{HIDDEN}/{name}"] = [_squeezed(data.decode(errors="replace"))]
    return secrets


def _released_texts(assignment: FullAssignment) -> dict[str, str]:
    """By the file that each is made from."""
    texts = {}
    for path, data in content_files(assignment).items():
        origin = path.replace(RELEASED_CHECKS, CHECKS, 1).replace(PACKAGE, REFERENCE, 1)
        if origin in assignment.content:
            texts[str(assignment.file(origin))] = data.decode(errors="replace")
    for name, cells in released_lessons(assignment).items():
        shown = (cell for cell in cells if not is_answer_cell(cell))
        file = assignment.file(f"{NOTEBOOKS}/{name}.ipynb")
        texts[str(file)] = "\n".join(cell["source"] for cell in shown)
    return texts
