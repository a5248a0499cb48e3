"""The multi-view network, from folders of views to predicted labels."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from scenelab.augmentation import vary_views
from scenelab.datasets import Dataset
from scenelab.networks import ViewBackbone
from scenelab.views import stack_views

HEAD_EPOCHS = 30


class Recipe(NamedTuple):
    side: int
    fine_epochs: int
    augment: Callable[[Tensor], Tensor] | None


# Each is what two cores train within 15 minutes, on some 800 objects.
FOR_MESHES = Recipe(96, 24, vary_views)
FOR_PICTURES = Recipe(128, 4, None)  # a small detail, in a single view, may decide the class


def view_tensor(folders: Sequence[str], side: int = FOR_PICTURES.side) -> Tensor:
    """(N, V, 3, side, side) uint8."""
    return torch.from_numpy(stack_views(folders, side))


def targets(data: Dataset) -> tuple[Tensor, Tensor]:
    """The training labels as positions in ``data.classes``, and each class's weight."""
    classes = data.classes
    labels = torch.tensor([classes.index(label) for label in data.train_labels])
    return labels, torch.tensor([data.class_weights[name] for name in classes])


def new_model(code: Any, data: Dataset) -> Any:
    """An untrained classifier on a pretrained ResNet-34, with max pooling."""
    torch.manual_seed(0)
    pool = partial(code.view_pool, mode="max")
    return code.MVCNN(ViewBackbone(), ViewBackbone.feature_size, len(data.classes), pool)


def classify(model: Any, descriptors: Tensor, data: Dataset) -> list[str]:
    """Labels for pooled descriptors."""
    with torch.no_grad():
        return [data.classes[i] for i in model.eval().classifier(descriptors).argmax(1).tolist()]


def mvcnn(code: Any, data: Dataset) -> Sequence[str]:
    side, fine_epochs, augment = FOR_MESHES if data.from_meshes else FOR_PICTURES
    model, views = new_model(code, data), view_tensor(data.train_paths, side)
    code.train_mvcnn(model, views, *targets(data), HEAD_EPOCHS, fine_epochs, augment=augment)
    return classify(model, code.embed_objects(model, view_tensor(data.test_paths, side)), data)
