"""The multi-view network, from folders of views to predicted labels."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from scenelab import checkpoints
from scenelab.augmentation import VIEWS, flip_views, vary_views
from scenelab.datasets import Dataset
from scenelab.networks import ShapeBackbone, ViewBackbone, best_device
from scenelab.views import stack_screenshots, stack_shapes, stack_views

HEAD_EPOCHS = 30


class Recipe(NamedTuple):
    backbone: type[ViewBackbone | ShapeBackbone]
    pool: str
    stack: Callable[[Sequence[str], int], np.ndarray]
    side: int
    head_epochs: int
    fine_epochs: int
    augment: Callable[[Tensor], Tensor] | None
    most_a_class: int = sys.maxsize  # objects to train on, so that the rare classes get the time
    cost_power: float = 1  # under 1, a dear object jolts its small batch less

    def views(self, folders: Sequence[str]) -> Tensor:
        return torch.from_numpy(self.stack(folders, self.side))


# A small mark, in a single view, may decide the class of a picture or a screenshot.
FOR_PICTURES = Recipe(ViewBackbone, "max", stack_views, 128, HEAD_EPOCHS, 4, None)
FOR_SCREENSHOTS = Recipe(
    ShapeBackbone, "max", stack_screenshots, 64, 0, 12, flip_views, most_a_class=100, cost_power=0.5
)
FOR_MESHES = Recipe(ShapeBackbone, "mean", stack_shapes, 96, 0, 6, vary_views, most_a_class=300)
# Two slow cores train on so many meshes, all epochs together, within half an hour.
_MESHES_TRAINED_ON, _MOST_EPOCHS = 33_000, 30
_GPU_FACTOR = 4  # a GPU is given so many times as many meshes, of a class and in all


class Source(Protocol):
    """A data set, or what a saved model knows of one."""

    @property
    def from_meshes(self) -> bool: ...

    @property
    def from_screenshots(self) -> bool: ...


def usual_recipe(source: Source) -> Recipe:
    if source.from_meshes:
        return FOR_MESHES
    return FOR_SCREENSHOTS if source.from_screenshots else FOR_PICTURES


def recipe_for(data: Dataset) -> Recipe:
    """The usual one, with as many epochs on meshes as there is time for."""
    recipe = usual_recipe(data)
    if not data.from_meshes:
        return recipe
    factor = 1 if best_device().type == "cpu" else _GPU_FACTOR
    most = factor * recipe.most_a_class
    epochs = factor * _MESHES_TRAINED_ON // len(data.evened_out(most).train_paths)
    epochs = min(_MOST_EPOCHS, max(recipe.fine_epochs, epochs))
    return recipe._replace(fine_epochs=epochs, most_a_class=most)


def view_tensor(folders: Sequence[str], side: int = FOR_PICTURES.side) -> Tensor:
    """(N, V, 3, side, side) uint8."""
    return torch.from_numpy(stack_views(folders, side))


def targets(data: Dataset) -> tuple[Tensor, Tensor]:
    """The training labels as positions in ``data.classes``, and each class's weight."""
    classes = data.classes
    labels = torch.tensor([classes.index(label) for label in data.train_labels])
    return labels, torch.tensor([data.class_weights[name] for name in classes])


def new_model(code: Any, data: Dataset, recipe: Recipe = FOR_PICTURES) -> Any:
    """An untrained classifier on a pretrained backbone."""
    torch.manual_seed(0)
    return assemble(code, recipe, recipe.backbone(), len(data.classes))


def assemble(code: Any, recipe: Recipe, backbone: Any, classes: int) -> Any:
    pool = partial(code.view_pool, mode=recipe.pool)
    return code.MVCNN(backbone, backbone.feature_size, classes, pool)


def classify(model: Any, descriptors: Tensor, data: Dataset) -> list[str]:
    """Labels for pooled descriptors."""
    with torch.no_grad():
        scores = model.eval().classifier(descriptors.to(next(model.parameters()).device))
    return [data.classes[i] for i in scores.argmax(1).tolist()]


def trained_model(code: Any, data: Dataset, recipe: Recipe) -> Any:
    """Says how long it will take, and goes on from where an interrupted call stopped."""
    whole, data = data, data.evened_out(recipe.most_a_class)
    if len(data.train_paths) < len(whole.train_paths):
        print(f"Training on at most {recipe.most_a_class:,} objects a class.", file=sys.stderr)
    model, views = new_model(code, data, recipe), recipe.views(data.train_paths)
    labels, costs = targets(data)
    weights = costs**recipe.cost_power
    source = Path(inspect.getfile(code.train_mvcnn)).read_bytes()
    epochs = recipe.head_epochs, recipe.fine_epochs
    pixels = hashlib.sha256(views.numpy()).digest()
    checkpoint = checkpoints.place_for(data, source, pixels, recipe.pool, epochs)
    kept = len(views) - max(1, len(views) // 10)
    time_left = checkpoints.TimeLeft(checkpoint, recipe.fine_epochs, max(1, kept))
    views_a_step = min(VIEWS, views.shape[1]) if data.from_meshes else views.shape[1]

    def count(backbone: torch.nn.Module, inputs: tuple[Tensor]) -> None:
        if torch.is_grad_enabled():
            time_left.count(max(1, len(inputs[0]) // views_a_step))

    with model.backbone.register_forward_pre_hook(count):
        code.train_mvcnn(model, views, labels, weights, *epochs, str(checkpoint), recipe.augment)
    checkpoints.remove(checkpoint)
    return model


def mvcnn(code: Any, data: Dataset) -> Sequence[str]:
    model = trained_model(code, data, recipe := recipe_for(data))
    return classify(model, code.embed_objects(model, recipe.views(data.test_paths)), data)
