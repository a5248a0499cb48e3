"""The lessons' figures. Each function shows one, on white so that it reads in any theme."""

from scenelab.plots.canvas import gallery
from scenelab.plots.charts import accuracy_bars, confusion, learning_curves, sweep
from scenelab.plots.methods import gabor_energy, mixture, pyramid_cells, soft_votes
from scenelab.plots.objects import colour_histograms, keypoints, masks, object_views
from scenelab.plots.plane import clusterings, falling_error, margin, plane_of, regions
from scenelab.plots.scenes import examples, neighbours, ranked, shrunk, tiny_images
from scenelab.plots.sliders import explore
from scenelab.plots.words import (
    WordPatches,
    busiest_patch,
    sift_grid_on,
    sift_steps,
    word_map,
    word_patches,
)

__all__ = [
    "WordPatches",
    "accuracy_bars",
    "busiest_patch",
    "clusterings",
    "colour_histograms",
    "confusion",
    "examples",
    "explore",
    "falling_error",
    "gabor_energy",
    "gallery",
    "keypoints",
    "learning_curves",
    "margin",
    "masks",
    "mixture",
    "neighbours",
    "object_views",
    "plane_of",
    "pyramid_cells",
    "ranked",
    "regions",
    "shrunk",
    "sift_grid_on",
    "sift_steps",
    "soft_votes",
    "sweep",
    "tiny_images",
    "word_map",
    "word_patches",
]
