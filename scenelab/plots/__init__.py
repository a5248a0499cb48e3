"""The lessons' figures. Each function shows one, on white so that it reads in any theme."""

from scenelab.plots.charts import accuracy_bars, confusion, learning_curves, sweep
from scenelab.plots.methods import gabor_energy, mixture, pyramid_cells, soft_votes
from scenelab.plots.objects import colour_histograms, keypoints, masks, object_views
from scenelab.plots.scenes import examples, neighbours, ranked, tiny_images
from scenelab.plots.sliders import explore
from scenelab.plots.words import sift_grid_on, word_map, word_patches

__all__ = [
    "accuracy_bars",
    "colour_histograms",
    "confusion",
    "examples",
    "explore",
    "gabor_energy",
    "keypoints",
    "learning_curves",
    "masks",
    "mixture",
    "neighbours",
    "object_views",
    "pyramid_cells",
    "ranked",
    "sift_grid_on",
    "soft_votes",
    "sweep",
    "tiny_images",
    "word_map",
    "word_patches",
]
