"""How pyramids, soft assignment, GIST and mixtures work."""

from typing import Any

import numpy as np
from matplotlib.patches import Ellipse

from scenelab.images import load_image
from scenelab.plots.canvas import BLUE, ORANGE, figure, picture


def pyramid_cells(path: str, row: Any) -> None:
    """The three levels' cells, each above its part of a pyramid with L = 2."""
    image, words = load_image(path), len(row) // 21
    with figure(2, 3, (10, 5)) as axes:
        for level, part in enumerate(np.split(np.asarray(row), [words, 5 * words])):
            borders = np.arange(1, 2**level) / 2**level
            picture(axes[level], image, f"Level {level}: weight {part.sum():.2f}")
            axes[level].hlines(borders * len(image), 0, image.shape[1] - 1, color="gold")
            axes[level].vlines(borders * image.shape[1], 0, len(image) - 1, color="gold")
            for cell, values in enumerate(part.reshape(-1, words)):
                columns = cell * words + np.arange(words)
                axes[3 + level].plot(columns, values, color=(BLUE, ORANGE)[cell % 2], linewidth=0.5)
            axes[3 + level].set(xlabel=f"{4**level} x {words} values", yticks=[])


def soft_votes(kernel_codebook: Any) -> None:
    """How descriptors in a plane share their votes among five words, for several settings."""
    words = np.array([[2.0, 2], [7, 1.5], [5, 5], [1.5, 8], [8, 8]])
    colours = np.array(
        [[43, 108, 176], [237, 137, 54], [56, 161, 105], [213, 63, 140], [236, 201, 75]]
    )
    plane = np.dstack(np.meshgrid(*[np.linspace(0, 10, 80)] * 2)).reshape(-1, 2)
    settings = [(0.01, 2), (4, 2), (400, 5), (100, 2)]
    with figure(
        1, 4, (10, 2.9), "Each place is painted with its words' colours, mixed by vote"
    ) as axes:
        for each, (sigma, power) in zip(axes, settings, strict=True):
            chosen, votes = map(np.asarray, kernel_codebook(plane, words, sigma, 3, power))
            mixed = np.einsum("fn,fnc->fc", votes, colours[chosen] / 256).reshape(80, 80, 3)
            picture(each, mixed, f"sigma = {sigma}, p = {power}", extent=(0, 10, 10, 0))
            each.scatter(*words.T, color="black", s=15)


def gabor_energy(image: np.ndarray, filters: Any, gist: Any) -> None:
    """An image, the 32 filters' pass bands, and its GIST as 32 little 4 x 4 maps."""
    maps = np.reshape(gist, (4, 8, 4, 4))
    tiles = np.pad(maps, ((0, 0), (0, 0), (0, 1), (0, 1)), constant_values=np.nan)
    with figure(1, 3, (10, 3)) as (original, bands, energy):
        picture(original, image, "The image")
        picture(
            bands,
            np.fft.fftshift(np.max(filters, axis=0)),
            "The filters; frequency 0 is in the middle",
        )
        title = "Energy: scales down, orientations across"
        picture(energy, tiles.swapaxes(1, 2).reshape(20, 40), title, cmap="magma")


def mixture(
    points: np.ndarray, priors: np.ndarray, means: np.ndarray, variances: np.ndarray
) -> None:
    """Points and the heaviest Gaussians, in the first two dimensions."""
    with figure(1, 1, (6, 4.5), "Descriptors, and 25 Gaussians at one standard deviation") as (
        axes,
    ):
        axes.scatter(*points[:: max(1, len(points) // 5000), :2].T, s=2, color=BLUE, alpha=0.4)
        for k in np.argsort(priors)[-25:]:
            width, height = 2 * np.sqrt(variances[k, :2])
            axes.add_patch(
                Ellipse(tuple(means[k, :2]), width, height, fill=False, color=ORANGE, linewidth=1.5)
            )
        axes.set(xlabel="first principal axis", ylabel="second principal axis")
