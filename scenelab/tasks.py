"""The one table of notebooks, tasks and written questions. Everything else is derived from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from scenelab.errors import ScenelabError


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    functions: tuple[str, ...]
    notebook: str
    points: float
    builds_on: tuple[str, ...] = ()
    accuracy_share: float = 0.4  # of the points; the rest is for behaviour
    seconds: int = 120  # time limit on the hidden evaluation data, before scaling to the machine
    bonus: bool = False

    @property
    def module(self) -> str:
        """The module of student_code that holds this task: its notebook's name, unnumbered."""
        return self.notebook.partition("_")[2]


@dataclass(frozen=True)
class Question:
    id: str
    notebook: str
    points: float


START, TINY, BAGS = NOTEBOOKS = ("00_start", "01_tiny_images", "02_bag_of_words")

_TASKS = (
    Task("tiny_images", "Tiny images", ("get_tiny_images",), TINY, 12),
    Task(
        "nearest_neighbor",
        "Nearest-neighbour classifier",
        ("nearest_neighbor_classify",),
        TINY,
        15,
        
    ),
    Task("vocabulary", "Visual vocabulary", ("build_vocabulary",), BAGS, 18, seconds=600),
    Task(
        "bags_of_sifts",
        "Bags of SIFT words",
        ("get_bags_of_sifts",),
        BAGS,
        20,
        builds_on=("vocabulary",),
        seconds=600,
    ),
    Task(
        "svm",
        "One-vs-all linear SVMs",
        ("svm_classify",),
        BAGS,
        15,
        builds_on=("bags_of_sifts",),
        seconds=300,
    ),
)
_QUESTIONS = (
    Question("q_tiny_invariance", TINY, 4),
    Question("q_choosing_k", TINY, 4),
    Question("q_visual_words", BAGS, 4),
    Question("q_regularisation", BAGS, 4),
    Question("q_confusions", BAGS, 4),
)

TASKS = {task.id: task for task in _TASKS}
QUESTIONS = {question.id: question for question in _QUESTIONS}
TASK_OF_FUNCTION = {name: task for task in _TASKS for name in task.functions}


def unknown_name(kind: str, name: str, choices: Iterable[str]) -> str:
    """The message for a name that is not among `choices`."""
    choices = list(choices)
    close = get_close_matches(name.lower(), choices, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(choices)}."
    return f"There is no {kind} {name!r}. {advice}"


def find_tasks(ids: Iterable[str]) -> list[Task]:
    """The tasks with these ids, in the assignment's order."""
    ids = list(ids)
    for task_id in ids:
        if task_id not in TASKS:
            raise ScenelabError(unknown_name("task", task_id, TASKS))
    return [task for task in _TASKS if task.id in ids]


def tasks_in(notebooks: Iterable[str]) -> list[Task]:
    notebooks = set(notebooks)
    return [task for task in _TASKS if task.notebook in notebooks]
