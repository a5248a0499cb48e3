"""The one table of notebooks, tasks and written questions. Everything else is derived from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from scenelab.errors import ScenelabError


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    notebook: str
    points: float
    functions: tuple[str, ...]
    builds_on: tuple[str, ...] = ()
    accuracy_share: float = 0.4  # of the points; the rest is for behaviour
    seconds: int = 120  # time limit on the hidden evaluation data, before scaling to the machine
    data: str | None = None  # the hidden evaluation data, if not the course's scenes
    bonus: bool = False
    needs_torch: bool = False
    measure: str = "accuracy"  # what is measured on the hidden data
    forbidden: tuple[str, ...] = ()  # calls that would do the task, as "library.Class.function"

    @property
    def module(self) -> str:
        """The module of student_code that holds this task: its notebook's name, unnumbered."""
        return self.notebook.partition("_")[2]


@dataclass(frozen=True)
class Question:
    id: str
    notebook: str
    points: float
    bonus: bool = False


START, TINY, BAGS, BETTER, FISHER, VIEWS, MVCNN = NOTEBOOKS = (
    "00_start",
    "01_tiny_images",
    "02_bag_of_words",
    "03_better_bags",
    "04_fisher_and_deep",
    "05_multiview_bag",
    "06_mvcnn",
)
NEEDS = {BAGS: TINY, BETTER: BAGS, FISHER: BAGS}  # an earlier notebook, whose functions one calls

# What a release gives students to build on. Nothing else in it may do a task's work.
BUILDING_BLOCKS = (
    *("scenelab.sift.dsift", "scenelab.descriptors.sift_grid", "scenelab.words.kmeans"),
    *("scenelab.descriptors.sample_descriptors", "scenelab.words.nearest_words"),
    *("scenelab.words.closest_words", "scenelab.mixture.soft_sums"),
    *("scenelab.distances.chi_squared", "scenelab.distances.sum_of_minima"),
)
_READY_MADE_VOTING = (
    "sklearn.KNeighborsClassifier.predict",
    "sklearn.KNeighborsClassifier.predict_proba",
    "sklearn.KNeighborsRegressor.predict",
)

# fmt: off
_TASKS = (
    Task("tiny_images", "Tiny images", TINY, 5, ("get_tiny_images",)),
    Task("nearest_neighbor", "Nearest neighbour", TINY, 6, ("nearest_neighbor_classify",),
         forbidden=_READY_MADE_VOTING),
    Task("vocabulary", "Visual vocabulary", BAGS, 6, ("build_vocabulary",), seconds=600),
    Task("bags_of_sifts", "Bags of SIFT words", BAGS, 7, ("get_bags_of_sifts",),
         builds_on=("vocabulary",), seconds=600),
    Task("svm", "One-vs-all linear SVMs", BAGS, 6, ("svm_classify",),
         builds_on=("bags_of_sifts",), seconds=300),
    Task("model_selection", "Model selection", BETTER, 4, ("cross_validate", "select_and_test"),
         accuracy_share=0),
    Task("spatial_pyramid", "Spatial pyramid", BETTER, 4, ("spatial_pyramid",),
         builds_on=("vocabulary",), accuracy_share=0.25),
    Task("kernel_codebook", "Kernel codebook", BETTER, 4, ("kernel_codebook",),
         builds_on=("vocabulary",), accuracy_share=0.25),
    Task("gist", "GIST", BETTER, 4, ("gabor_filters", "gist", "append_gist"), accuracy_share=0.25),
    Task("kernel_svm", "Kernel SVMs", BETTER, 4, ("kernel_matrix", "kernel_svm_classify"),
         builds_on=("bags_of_sifts",), accuracy_share=0.25),
    Task("fisher_vector", "Fisher vectors", FISHER, 4, ("root_sift", "fit_pca", "fisher_vector"),
         accuracy_share=0.25, seconds=300, bonus=True),
    Task("deep_features", "Deep features", FISHER, 3, ("deep_features",),
         accuracy_share=0, bonus=True, needs_torch=True),
    Task("color_histogram", "Colour histogram", VIEWS, 2, ("color_histogram",), accuracy_share=0),
    Task("isolate_object", "Isolating the object", VIEWS, 4, ("isolate_object",), data="plugs",
         measure="overlap"),
    Task("multiview_bag", "One bag for all views", VIEWS, 4, ("on_object", "bag_of_views"),
         builds_on=("isolate_object",), accuracy_share=0.25, data="plugs"),
    Task("cost_sensitive", "Cost-sensitive learning", VIEWS, 4,
         ("weighted_accuracy", "cost_sensitive_classify"),
         builds_on=("multiview_bag",), accuracy_share=0.25, data="plugs"),
    Task("view_pool", "View pooling", MVCNN, 3, ("view_pool",), accuracy_share=0, needs_torch=True),
    Task("mvcnn", "The multi-view network", MVCNN, 5, ("MVCNN",),
         builds_on=("view_pool",), accuracy_share=0, needs_torch=True),
    Task("train_mvcnn", "Training in two stages", MVCNN, 6, ("embed_objects", "train_mvcnn"),
         builds_on=("mvcnn",), accuracy_share=0.25, data="plugs", needs_torch=True),
    Task("retrieval", "Shape retrieval", MVCNN, 3, ("rank_shapes", "mean_average_precision"),
         accuracy_share=0, bonus=True, needs_torch=True),
)
# fmt: on
_QUESTIONS = (
    Question("q_tiny_invariance", TINY, 2),
    Question("q_choosing_k", TINY, 2),
    Question("q_visual_words", BAGS, 2),
    Question("q_regularisation", BAGS, 2),
    Question("q_confusions", BAGS, 2),
    Question("q_vocabulary_size", BETTER, 1),
    Question("q_pyramid", BETTER, 1),
    Question("q_soft_assignment", BETTER, 1),
    Question("q_gist_weight", BETTER, 1),
    Question("q_rbf_sigma", BETTER, 1),
    Question("q_fisher", FISHER, 1, bonus=True),
    Question("q_deep", FISHER, 1, bonus=True),
    Question("q_colour", VIEWS, 1),
    Question("q_isolation", VIEWS, 1),
    Question("q_many_views", VIEWS, 1),
    Question("q_rare_classes", VIEWS, 1),
    Question("q_view_order", MVCNN, 1),
    Question("q_shared_backbone", MVCNN, 1),
    Question("q_two_stages", MVCNN, 1),
    Question("q_retrieval", MVCNN, 1, bonus=True),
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
        if task_id in QUESTIONS:
            raise ScenelabError(f"{task_id} is a written question, not a task.")
        if task_id not in TASKS:
            raise ScenelabError(unknown_name("task", task_id, TASKS))
    return [task for task in _TASKS if task.id in ids]


def tasks_in(notebooks: Iterable[str]) -> list[Task]:
    notebooks = set(notebooks)
    return [task for task in _TASKS if task.notebook in notebooks]
