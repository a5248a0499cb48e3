"""The pages' templates, in which all text is escaped."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader

from autograder.grading.report import points_text
from scenelab.datasets import describe_name


@cache
def templates(*packages: str) -> Environment:
    """Those of these packages, and then the shared ones."""
    loader = ChoiceLoader([*map(PackageLoader, (*packages, "autograder.pages", "scenelab"))])
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"points": points_text, "described": describe_name, "title_of": title_of}
    return environment


def title_of(question: str) -> str:
    return question.removeprefix("q_").replace("_", " ").capitalize()
