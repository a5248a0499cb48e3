"""Hints and model answers, which stand beside each reference module as `<module>.toml`."""

import tomllib
from functools import cache
from typing import Any, NamedTuple

from autograder.files import REFERENCE
from scenelab.errors import ScenelabError
from scenelab.tasks import QUESTIONS, TASKS, unknown_name


class ModelAnswer(NamedTuple):
    answer: str
    rubric: str

    def as_markdown(self) -> str:
        return f"> **Model answer.** {self.answer}\n>\n> **Rubric.** {self.rubric}"


@cache
def _entries() -> dict[str, Any]:
    guides = (tomllib.loads(file.read_text(encoding="utf-8")) for file in REFERENCE.glob("*.toml"))
    return {name: entry for guide in guides for name, entry in guide.items()}


def hints(task_id: str) -> list[str]:
    """From a nudge to nearly the solution."""
    return _entries()[task_id]["hints"]


def model_answer(question_id: str) -> ModelAnswer:
    if question_id in TASKS:
        raise ScenelabError(f"{question_id} is a task: ask for its `hint` or its `solution`.")
    if question_id not in QUESTIONS:
        raise ScenelabError(unknown_name("question", question_id, QUESTIONS))
    entry = _entries()[question_id]
    return ModelAnswer(*(" ".join(entry[key].split()) for key in ModelAnswer._fields))
