"""Small synthetic images for checks, with grey levels from 0 to 1."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter


class ImageWriter:
    """The `save_images` fixture: call it with arrays to get their files."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._count = 0

    def __call__(self, *images: np.ndarray) -> list[Path]:
        paths = []
        for image in images:
            self._count += 1
            paths.append(self._folder / f"{self._count:04d}.png")
            pixels = np.round(np.clip(image, 0, 1) * 255).astype(np.uint8)
            Image.fromarray(pixels).save(paths[-1], compress_level=1)
        return paths


def blotches(rng: np.random.Generator, height: int, width: int, grain: int = 6) -> np.ndarray:
    """Smooth random patches about `grain` pixels across, between 0.15 and 0.85."""
    coarse = rng.uniform(0.15, 0.85, (height // grain + 1, width // grain + 1)).astype(np.float32)
    smooth = Image.fromarray(coarse).resize((width, height), Image.Resampling.BILINEAR)
    return np.array(smooth)


def stripes(height: int, width: int, degrees: float = 0, period: float = 11.3) -> np.ndarray:
    """Waves of brightness along a direction: 0 degrees makes upright stripes, 90 level ones."""
    y, x = np.mgrid[:height, :width]
    along = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    return 0.5 + 0.35 * np.sin(2 * np.pi * along / period)


def rough_stripes(rng: np.random.Generator, height: int, width: int, degrees: float) -> np.ndarray:
    """Stripes with faint noise, so that no two of their descriptors are the same."""
    return stripes(height, width, degrees) + rng.normal(0, 0.006, (height, width))


def screenshot(mask: np.ndarray, grey: float) -> np.ndarray:
    """A flat object, outlined in black, before a gradient with two buttons at its top right."""
    image = np.tile(np.linspace(0.85, 0.6, len(mask))[:, None, None], (1, mask.shape[1], 3))
    image[4:14, -14:-4] = image[4:14, -34:-24] = 0.1
    inside = np.array(Image.fromarray(mask).convert("L").filter(ImageFilter.MinFilter(5))) > 0
    image[mask], image[inside] = 0.05, grey
    return image.astype(np.float32)


def stripe_word(degrees: int) -> np.ndarray:
    """A SIFT-like word for stripes at a multiple of 45 degrees."""
    word = np.zeros((16, 8), np.float32)
    word[:, [degrees // 45 % 8, (degrees // 45 + 4) % 8]] = 90
    return word.ravel()
