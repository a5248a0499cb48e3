"""A trained model as one safetensors file, which holds arrays and text, and so runs no code."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from scenelab.errors import ScenelabError
from scenelab.pipelines import PIPELINES

FORMAT = 1  # raise it when a pipeline's features or arrays change, and convert the older files
_KEY, _CHECKSUM = "scenelab", "sha256"

type Arrays = dict[str, np.ndarray]


class Facts(BaseModel):
    format: int = FORMAT
    pipeline: str
    classes: list[str] = Field(min_length=2)
    from_meshes: bool
    from_screenshots: bool = False
    code: str  # a digest of the solution that trained it; empty for the reference


@dataclass(frozen=True)
class Model:
    facts: Facts
    arrays: Arrays


def _checksum(facts: str, arrays: Arrays) -> str:
    digest = hashlib.sha256(facts.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
    return digest.hexdigest()


def write_model(model: Model, file: Path) -> None:
    """Whole or not at all."""
    arrays = {name: np.asarray(array, order="C") for name, array in model.arrays.items()}
    facts = model.facts.model_dump_json()
    partial = file.with_name(f".{file.name}.new")
    partial.write_bytes(save(arrays, {_KEY: facts, _CHECKSUM: _checksum(facts, arrays)}))
    partial.replace(file)


def read_model(file: Path) -> Model:
    if not file.is_file():
        raise ScenelabError(f"There is no file {file}. `scenelab run PIPELINE --save` makes one.")
    foreign = ScenelabError(f"{file} is cut short, or is not a model from `scenelab run --save`.")
    try:
        with safe_open(file, "numpy") as opened:
            notes = opened.metadata() or {}
            version = int(json.loads(notes[_KEY])["format"])
            arrays = opened.get_tensors()
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise foreign from error
    if version > FORMAT:
        raise ScenelabError(f"{file} was saved by a later scenelab. Upgrade yours to read it.")
    if notes.get(_CHECKSUM) != _checksum(notes[_KEY], arrays):
        raise ScenelabError(f"{file} is damaged. Copy it again, or train again.")
    try:
        facts = Facts.model_validate_json(notes[_KEY])
    except ValidationError as error:
        raise foreign from error
    if facts.pipeline not in PIPELINES:
        raise foreign
    return Model(facts, arrays)
