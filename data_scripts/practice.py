"""A small generated scene set that needs no network.

A scene is three bands of texture under clutter. Brightness hints at the class, which is all that
tiny images see. Texture says more, so bags of words do better. Clutter misleads distances more
than a trained classifier. Some classes differ only in the order of their bands, which takes a
spatial pyramid to see.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from data_scripts.store import data_folder, installing

VERSION = 1  # raise it when the images change, so that installed copies are not reused
SIDE = 160
IMAGES_PER_CLASS = {"train": 50, "test": 50}

# Texture: (direction in degrees, spread of directions, wavelength in pixels).
TEXTURES = {
    "clouds": (0, 180, 30),
    "gravel": (0, 180, 6),
    "leaves": (0, 180, 13),
    "waves": (90, 14, 10),
    "trunks": (0, 14, 10),
    "rising": (45, 16, 11),
    "falling": (135, 16, 11),
}
# Class: its bands from top to bottom, as (texture, brightness).
CLASSES = {
    "Beach": (("clouds", 1), ("waves", -1), ("gravel", 0)),
    "Cave": (("gravel", -1), ("clouds", 1), ("waves", 0)),
    "Forest": (("leaves", -1), ("trunks", 0), ("gravel", 1)),
    "Garden": (("trunks", 1), ("leaves", 0), ("leaves", -1)),
    "Hills": (("clouds", 1), ("rising", 0), ("leaves", -1)),
    "Pier": (("clouds", 0), ("trunks", -1), ("waves", 1)),
    "Roofs": (("clouds", 0), ("falling", 1), ("trunks", -1)),
    "Valley": (("falling", -1), ("rising", 1), ("waves", 0)),
}


def folder() -> Path:
    return data_folder() / f"practice-{VERSION}"


def install() -> Path:
    """Generate the set, unless it is already there."""
    if not folder().is_dir():
        rng = np.random.default_rng(VERSION)
        with installing(folder(), replace=False) as new:
            for split, count in IMAGES_PER_CLASS.items():
                for name in CLASSES:
                    (new / split / name).mkdir(parents=True)
                    for number in range(count):
                        path = new / split / name / f"image_{number:04d}.jpg"
                        Image.fromarray(_scene(name, rng)).save(path, quality=90)
    return folder()


_FY, _FX = np.meshgrid(np.fft.fftfreq(SIDE), np.fft.rfftfreq(SIDE), indexing="ij")
_DIRECTION = np.degrees(np.arctan2(_FY, _FX)).astype(np.float32)
_LOG_FREQUENCY = np.log(np.hypot(_FY, _FX) + 1e-6).astype(np.float32)


def _texture(name: str, rng: np.random.Generator) -> np.ndarray:
    """Band-pass noise of unit variance, a little turned and scaled."""
    direction, spread, wavelength = TEXTURES[name]
    turn = (_DIRECTION - direction - rng.normal(0, 9) + 90) % 180 - 90
    octaves = _LOG_FREQUENCY + np.log(wavelength) + rng.normal(0, 0.2)
    gain = np.exp(-0.5 * ((turn / spread) ** 2 + (octaves / 0.35) ** 2))
    noise = rng.standard_normal((*gain.shape, 2)).view(complex)[..., 0]
    texture = np.fft.irfft2(gain * noise)
    return texture / texture.std()


def _scene(name: str, rng: np.random.Generator) -> np.ndarray:
    y, x = np.mgrid[:SIDE, :SIDE] / SIDE
    height = y + rng.normal(0, 0.1) * (x - 0.5)
    tops = (-1, rng.normal(0.33, 0.06), rng.normal(0.67, 0.06))
    layers = [
        (height > top, texture, brightness)
        for top, (texture, brightness) in zip(tops, CLASSES[name], strict=True)
    ]
    for _ in range(4):
        blob = np.hypot(y - rng.random(), x - rng.random()) < rng.uniform(0.12, 0.3)
        layers.append((blob, str(rng.choice(list(TEXTURES))), 0))
    scene = np.zeros((SIDE, SIDE))
    for region, texture, brightness in layers:
        level = 128 + 26 * brightness + rng.normal(0, 16)
        scene[region] = level + rng.uniform(14, 26) * _texture(texture, rng)[region]
    return np.clip(scene, 0, 255).astype(np.uint8)
