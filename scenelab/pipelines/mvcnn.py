"""The multi-view network, from folders of views to predicted labels."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from scenelab.datasets import Dataset
from scenelab.networks import ViewBackbone
from scenelab.views import stack_views

SIDE, HEAD_EPOCHS, FINE_EPOCHS = (
    128,
    30,
    4,
)  # what two cores train on ModelNet10's subset in 15 minutes


def view_tensor(folders: Sequence[str], side: int = SIDE) -> Tensor:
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
    model = new_model(code, data)
    code.train_mvcnn(model, view_tensor(data.train_paths), *targets(data), HEAD_EPOCHS, FINE_EPOCHS)
    return classify(model, code.embed_objects(model, view_tensor(data.test_paths)), data)
