"""How pyramids, soft assignment, GIST and mixtures work."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Ellipse
from PIL import Image

from scenelab.images import load_image
from scenelab.plots.canvas import BLUE, ORANGE, figure, picture

_WORDS = np.array([[2.0, 2], [7, 1.5], [5, 5], [1.5, 8], [8, 8]])  # in a plane of 10 x 10
_COLOURS = (
    np.array([[43, 108, 176], [237, 137, 54], [56, 161, 105], [213, 63, 140], [236, 201, 75]]) / 256
)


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


def pyramid_match(images: Mapping[str, np.ndarray], rows: Sequence[Any], levels: int) -> None:
    """Images under their finest cells, with how much each one's pyramid shares with the first's."""
    side, gap = 240, 8
    # One strip of pixels on one pair of axes, so that a slider can redraw it quickly.
    strip = np.full((side, len(images), side + gap, 3), 255, np.uint8)
    borders = side * np.arange(1, 2**levels) // 2**levels
    with figure(1, 1, (8, 3.4), f"L = {levels}: a row has {len(rows[0]):,} values") as (axes,):
        for i, ((name, image), row) in enumerate(zip(images.items(), rows, strict=True)):
            tile = strip[:, i, :side]
            tile[:] = np.asarray(Image.fromarray(255 * image).resize((side, side)).convert("RGB"))
            tile[borders] = tile[:, borders] = (255, 215, 0)
            detail = f"shares {np.minimum(rows[0], row).sum():.0%} with the first"
            if i == 0:
                detail = f"{np.mean(np.equal(row, 0)):.0%} of its values are 0"
            axes.text(i * (side + gap) + side / 2, -8, f"{name}\n{detail}", ha="center")
        picture(axes, strip.reshape(side, -1, 3), interpolation="nearest")
        axes.figure.set_layout_engine("none")
        axes.set_position((0.02, 0.02, 0.96, 0.75))


def _paint_votes(axes: Any, kernel_codebook: Any, sigma: float, power: float) -> None:
    plane = np.dstack(np.meshgrid(*[np.linspace(0, 10, 80)] * 2)).reshape(-1, 2)
    chosen, votes = map(np.asarray, kernel_codebook(plane, _WORDS, sigma, 3, power))
    mixed = np.einsum("fn,fnc->fc", votes, _COLOURS[chosen]).reshape(80, 80, 3)
    picture(axes, mixed, f"sigma = {sigma}, p = {power}", extent=(0, 10, 10, 0))
    axes.scatter(*_WORDS.T, color="black", s=15)


def soft_votes(kernel_codebook: Any) -> None:
    """How descriptors in a plane share their votes among five words, for several settings."""
    settings = [(0.01, 2), (4, 2), (400, 5), (100, 2)]
    with figure(
        1, 4, (10, 2.9), "Each place is painted with its words' colours, mixed by vote"
    ) as axes:
        for each, (sigma, power) in zip(axes, settings, strict=True):
            _paint_votes(each, kernel_codebook, sigma, power)


def vote_map(kernel_codebook: Any, sigma: float) -> None:
    """A plane painted by its votes for five words, and the votes of one descriptor in it."""
    place = np.array([[4.0, 2.6]])
    (chosen,), (votes,) = map(np.asarray, kernel_codebook(place, _WORDS, sigma, 3, 2))
    with figure(1, 2, (6.5, 3)) as (plane, bars):
        _paint_votes(plane, kernel_codebook, sigma, 2)
        plane.scatter(*place.T, color="white", edgecolor="black", marker="*", s=180)
        names = ["nearest", "second", "third"]
        bars.bar_label(bars.bar(names, votes, color=_COLOURS[chosen]), fmt="{:.2f}")
        bars.set(title="The star's vote", ylim=(0, 1.1), yticks=[])


def waves(side: int = 32) -> None:
    """Three waves, and their places in the plane of frequencies."""
    y, x = np.indices((side, side))
    frequencies = {"A": (0.25, 0.0), "B": (0.0, 0.0625), "C": (0.125, 0.125)}
    with figure(1, 4, (10, 2.7)) as (*pictures, plane):
        for each, (name, (u, v)) in zip(pictures, frequencies.items(), strict=True):
            picture(each, np.cos(2 * np.pi * (u * x + v * y)), f"{name}: u = {u:g}, v = {v:g}")
            plane.scatter(u, v, color=BLUE, zorder=3)
            plane.annotate(name, (u, v), (4, 4), textcoords="offset points")
        plane.set(xlim=(-0.3, 0.3), ylim=(0.3, -0.3), xlabel="u", ylabel="v", aspect=1)
        plane.set_title("Each wave is one point")
        plane.grid(alpha=0.3)


def kernel_picture(kernel: Any, sigma: float) -> None:
    """The kernel matrix of some rows that are sorted by class."""
    kernel = np.asarray(kernel)
    others = np.median(kernel[~np.eye(len(kernel), dtype=bool)])
    title = f"sigma = {sigma}: the median for two different images is {others:.3f}"
    with figure(1, 1, (4.6, 4.4)) as (axes,):
        picture(axes, kernel, f"{title}\nblack is 0, white is 1", vmin=0, vmax=1)
        # A frame, or a matrix of ones would vanish into the page.
        axes.set_axis_on()
        axes.set(xticks=[], yticks=[], xlabel="training images, class by class")
        axes.spines[:].set_visible(True)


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
    """Points and every fourth Gaussian, in the first two dimensions."""
    shown = range(0, len(priors), 4)
    title = f"Descriptors, and {len(shown)} of {len(priors)} Gaussians at one standard deviation"
    with figure(1, 1, (6, 4.5), title) as (axes,):
        axes.scatter(*points[:: max(1, len(points) // 5000), :2].T, s=2, color=BLUE, alpha=0.4)
        for k in shown:
            width, height = 2 * np.sqrt(variances[k, :2])
            axes.add_patch(
                Ellipse(tuple(means[k, :2]), width, height, fill=False, color=ORANGE, linewidth=1.5)
            )
        axes.set(xlabel="first principal axis", ylabel="second principal axis")


def fisher_parts(fisher_vector: Any) -> None:
    """Three sets of points with the same counts for two Gaussians, above their Fisher vectors."""
    means = np.array([[-4.0, 0], [4, 0]])
    angles = np.arange(8) * np.pi / 4
    ring = np.sqrt(2) * np.column_stack([np.cos(angles), np.sin(angles)])  # of variance 1
    changed = {"A": ring + np.array([1, 0]), "B": 1.8 * ring, "C": 0.4 * ring}
    names = [f"{part}{k}\n{axis}" for part in "uv" for k in (1, 2) for axis in "xy"]
    with figure(2, 3, (10, 4.2)) as axes:
        for column, (name, offsets) in enumerate(changed.items()):
            points = np.vstack([means[0] + ring, means[1] + offsets])
            above, below = axes[column::3]
            above.scatter(*points.T, color=BLUE, s=14)
            for k, mean in enumerate(means, start=1):
                above.add_patch(Ellipse(tuple(mean), 2, 2, fill=False, color=ORANGE))
                above.text(*mean, k, ha="center", va="center", color=ORANGE)
            above.set(xlim=(-7, 7.5), ylim=(-3, 3), aspect=1, xticks=[], yticks=[])
            above.set(title=f"Set {name}: its bag is (8, 8)", xlabel="x", ylabel="y")
            vector = fisher_vector(points, np.full(2, 0.5), means, np.ones((2, 2)))
            below.bar(names, vector, color=BLUE)
            below.axhline(0, color="black", linewidth=0.6)
            below.set(ylim=(-1, 1), title="Its Fisher vector")
