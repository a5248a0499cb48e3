"""The multi-view network as arrays, and back."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from scenelab.datasets import Dataset
from scenelab.errors import ScenelabError
from scenelab.models.file import Arrays, Model
from scenelab.networks import best_device
from scenelab.pipelines import mvcnn


def network_arrays(code: Any, data: Dataset) -> Arrays:
    network = mvcnn.trained_model(code, data, mvcnn.recipe_for(data))
    return {name: values.cpu().numpy() for name, values in network.state_dict().items()}


def network_of(code: Any, model: Model) -> tuple[Any, mvcnn.Recipe]:
    """Ready to use, with the recipe that prepares its views."""
    recipe = mvcnn.usual_recipe(model.facts)
    backbone = recipe.backbone(with_weights=False)
    network = mvcnn.assemble(code, recipe, backbone, len(model.facts.classes))
    try:
        network.load_state_dict({name: torch.tensor(a) for name, a in model.arrays.items()})
    except RuntimeError as error:
        raise ScenelabError(
            "The saved weights do not fit this MVCNN. Use the code that trained them."
        ) from error
    return network.to(best_device()).eval(), recipe


def network_scorer(code: Any, model: Model) -> Callable[[Sequence[str]], np.ndarray]:
    network, recipe = network_of(code, model)

    def score(paths: Sequence[str]) -> np.ndarray:
        descriptors = code.embed_objects(network, recipe.views(paths))
        with torch.no_grad():
            return network.classifier(descriptors).softmax(dim=1).cpu().numpy()

    return score
