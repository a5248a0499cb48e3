import re

from scenelab.datasets import load_dataset
from scenelab.results import ResultsPage


def test_the_page_shows_a_class_its_commonest_mistakes():
    data = load_dataset("practice")
    truth, rare, common, second = data.classes[:4]
    guesses = iter([rare, *[second] * 2, *[common] * 3])
    predicted = [next(guesses, name) if name == truth else name for name in data.test_labels]
    page = ResultsPage("A page", data, predicted)._repr_html_()
    assert re.findall(r">called (\w+)", page) == [common, second]
