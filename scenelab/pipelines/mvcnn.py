"""The multi-view network, from folders of views to predicted labels."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from scenelab import checkpoints
from scenelab.augmentation import VIEWS, vary_views
from scenelab.datasets import Dataset
from scenelab.networks import ShapeBackbone, ViewBackbone
from scenelab.views import stack_shapes, stack_views

HEAD_EPOCHS = 30


class Recipe(NamedTuple):
    backbone: type[ViewBackbone | ShapeBackbone]
    pool: str
    stack: Callable[[Sequence[str], int], np.ndarray]
    side: int
    head_epochs: int
    fine_epochs: int
    augment: Callable[[Tensor], Tensor] | None

    def views(self, folders: Sequence[str]) -> Tensor:
        return torch.from_numpy(self.stack(folders, self.side))


# Two cores train the first on 3,500 meshes within half an hour.
FOR_MESHES = Recipe(ShapeBackbone, "mean", stack_shapes, 96, 0, 6, vary_views)
# A small detail, in a single view, may decide the class.
FOR_PICTURES = Recipe(ViewBackbone, "max", stack_views, 128, HEAD_EPOCHS, 4, None)
_MESHES_TRAINED_ON, _MOST_EPOCHS = 21_000, 30  # fewer meshes get more epochs


def recipe_for(data: Dataset) -> Recipe:
    if not data.from_meshes:
        return FOR_PICTURES
    epochs = min(_MOST_EPOCHS, _MESHES_TRAINED_ON // len(data.train_paths))
    return FOR_MESHES._replace(fine_epochs=max(FOR_MESHES.fine_epochs, epochs))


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
        return [data.classes[i] for i in model.eval().classifier(descriptors).argmax(1).tolist()]


def trained_model(code: Any, data: Dataset, recipe: Recipe) -> Any:
    """Says how long it will take, and goes on from where an interrupted call stopped."""
    model, views = new_model(code, data, recipe), recipe.views(data.train_paths)
    source = Path(inspect.getfile(code.train_mvcnn)).read_bytes()
    epochs = recipe.head_epochs, recipe.fine_epochs
    checkpoint = checkpoints.place_for(data, source, recipe.pool, recipe.side, epochs)
    kept = len(views) - max(1, len(views) // 10)
    time_left = checkpoints.TimeLeft(checkpoint, recipe.fine_epochs, max(1, kept))
    views_a_step = min(VIEWS, views.shape[1]) if recipe.augment else views.shape[1]

    def count(backbone: torch.nn.Module, inputs: tuple[Tensor]) -> None:
        if torch.is_grad_enabled():
            time_left.count(max(1, len(inputs[0]) // views_a_step))

    with model.backbone.register_forward_pre_hook(count):
        code.train_mvcnn(model, views, *targets(data), *epochs, str(checkpoint), recipe.augment)
    checkpoints.remove(checkpoint)
    return model


def mvcnn(code: Any, data: Dataset) -> Sequence[str]:
    model = trained_model(code, data, recipe := recipe_for(data))
    return classify(model, code.embed_objects(model, recipe.views(data.test_paths)), data)
