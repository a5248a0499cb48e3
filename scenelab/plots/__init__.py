"""The lessons' figures. Each function shows one, on white so that it reads in any theme."""

from scenelab.plots.charts import accuracy_bars, confusion, learning_curves, sweep
from scenelab.plots.methods import (
    fisher_parts,
    gabor_energy,
    kernel_picture,
    mixture,
    pyramid_cells,
    pyramid_match,
    soft_votes,
    vote_map,
    waves,
)
from scenelab.plots.objects import colour_histograms, keypoints, masks, object_views
from scenelab.plots.scenes import examples, neighbours, ranked, tiny_images
from scenelab.plots.scores import score_bars, score_lines
from scenelab.plots.shortcomings import (
    between,
    glance,
    most_alike,
    same_bag,
    within_words,
    word_flips,
)
from scenelab.plots.sliders import explore
from scenelab.plots.words import sift_grid_on, word_map, word_patches

__all__ = [
    "accuracy_bars",
    "between",
    "colour_histograms",
    "confusion",
    "examples",
    "explore",
    "fisher_parts",
    "gabor_energy",
    "glance",
    "kernel_picture",
    "keypoints",
    "learning_curves",
    "masks",
    "mixture",
    "most_alike",
    "neighbours",
    "object_views",
    "pyramid_cells",
    "pyramid_match",
    "ranked",
    "same_bag",
    "score_bars",
    "score_lines",
    "sift_grid_on",
    "soft_votes",
    "sweep",
    "tiny_images",
    "vote_map",
    "waves",
    "within_words",
    "word_flips",
    "word_map",
    "word_patches",
]
