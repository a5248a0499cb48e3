"""Whole methods, from files to predicted labels, put together from a solution's functions."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from scenelab.datasets import Dataset


class Pipeline(NamedTuple):
    """Names a function of this package, so that listing pipelines imports none."""

    module: str
    function: str

    @property
    def takes_objects(self) -> bool:
        return self.module in ("multiview", "mvcnn")

    def load(self, name: str | None) -> Dataset:
        from scenelab import datasets

        if self.takes_objects:
            return datasets.load_objects(name or "hard-plugs")
        return datasets.load_dataset(name or datasets.default_name())

    def predict(self, code: Any, data: Dataset) -> Sequence[str]:
        return getattr(import_module(f".{self.module}", __name__), self.function)(code, data)


PIPELINES = {
    "tiny-nn": Pipeline("classic", "tiny_nn"),
    "bow-nn": Pipeline("classic", "bow_nn"),
    "bow-svm": Pipeline("classic", "bow_svm"),
    "pyramid": Pipeline("pyramids", "pyramid"),
    "combined": Pipeline("pyramids", "combined"),
    "fisher": Pipeline("fisher", "fisher"),
    "deep": Pipeline("deep", "deep"),
    "multiview-bow": Pipeline("multiview", "multiview_bow"),
    "mvcnn": Pipeline("mvcnn", "mvcnn"),
}
