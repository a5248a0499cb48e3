"""The pages' templates, in which all text is escaped."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader

from autograder.grading.report import points_text
from scenelab.datasets import describe_name


@cache
def templates() -> Environment:
    loader = ChoiceLoader([PackageLoader("autograder.pages"), PackageLoader("scenelab")])
    environment = Environment(loader=loader, autoescape=True)
    environment.filters |= {"points": points_text, "described": describe_name}
    return environment
