"""The results page: each class's accuracy, with pictures of what went right and wrong."""

import base64
import io
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader

from scenelab.datasets import Dataset, describe_name
from scenelab.metrics import class_accuracies, confusion_matrix, mean_accuracy
from scenelab.views import thumbnail

SAMPLES = 2  # of each kind, for each class
_KINDS = ("Training images", "True positives", "False positives", "False negatives")


def _picture(path: str) -> str:
    file = io.BytesIO()
    thumbnail(path, 112).save(file, "JPEG", quality=80)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()


def _typical(found: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Of (path, caption) pairs, one for each of the commonest captions; else a spread of them."""
    commonest = [caption for caption, _ in Counter(pair[1] for pair in found).most_common(SAMPLES)]
    if len(commonest) < SAMPLES:
        return found[:: max(1, len(found) // SAMPLES)][:SAMPLES]
    return [next(pair for pair in found if pair[1] == caption) for caption in commonest]


class ResultsPage:
    """Shows itself as a cell's last value; `save` writes it as one HTML file."""

    def __init__(self, title: str, data: Dataset, predicted: Sequence[str]) -> None:
        accuracies = class_accuracies(data.test_labels, predicted)
        samples: dict[tuple[str, int], list[tuple[str, str]]] = defaultdict(list)
        for path, label in zip(data.train_paths, data.train_labels, strict=True):
            samples[label, 0].append((path, ""))
        for path, truth, guess in zip(data.test_paths, data.test_labels, predicted, strict=True):
            if truth == guess:
                samples[truth, 1].append((path, ""))
            else:
                samples[guess, 2].append((path, f"is {truth}"))
                samples[truth, 3].append((path, f"called {guess}"))

        def pictures(name: str, kind: int) -> list[tuple[str, str]]:
            return [(_picture(path), caption) for path, caption in _typical(samples[name, kind])]

        classes, counts = confusion_matrix(data.test_labels, predicted)
        confusion = {
            name: dict(zip(classes, row / max(1, row.sum()), strict=True))
            for name, row in zip(classes, counts, strict=True)
        }
        templates = Environment(loader=PackageLoader("scenelab"), autoescape=True)
        self._title = title
        self._page = templates.get_template("page.html")
        self._body = templates.get_template("results.html").render(
            title=title,
            dataset=describe_name(data.name),
            accuracy=mean_accuracy(data.test_labels, predicted),
            confusion=confusion,
            rows=[
                (
                    name,
                    accuracies.get(name),
                    {kind: pictures(name, i) for i, kind in enumerate(_KINDS)},
                )
                for name in data.classes
            ],
        )

    def _repr_html_(self) -> str:
        return self._body

    def __repr__(self) -> str:
        return f"Results page: {self._title}"

    def save(self, file: str | Path) -> None:
        Path(file).write_text(
            self._page.render(title=self._title, body=self._body), encoding="utf-8"
        )
