"""The lessons' figures. Each function shows one, on white so that it reads in any theme."""

from scenelab.plots.charts import (
    accuracy_bars,
    confusion,
    confusion_counts,
    learning_curves,
    ranked_classes,
    sweep,
)
from scenelab.plots.methods import gabor_energy, mixture, pyramid_cells, soft_votes
from scenelab.plots.networks import first_filters, view_responses
from scenelab.plots.objects import (
    best_matches,
    colour_histograms,
    keypoints,
    masks,
    object_views,
    telling_faces,
)
from scenelab.plots.outlines import canny_edges, closings, darker_than
from scenelab.plots.scenes import examples, neighbours, ranked, tiny_images
from scenelab.plots.sliders import explore
from scenelab.plots.words import sift_grid_on, word_map, word_patches

__all__ = [
    "accuracy_bars",
    "best_matches",
    "canny_edges",
    "closings",
    "colour_histograms",
    "confusion",
    "confusion_counts",
    "darker_than",
    "examples",
    "explore",
    "first_filters",
    "gabor_energy",
    "keypoints",
    "learning_curves",
    "masks",
    "mixture",
    "neighbours",
    "object_views",
    "pyramid_cells",
    "ranked",
    "ranked_classes",
    "sift_grid_on",
    "soft_votes",
    "sweep",
    "telling_faces",
    "tiny_images",
    "view_responses",
    "word_map",
    "word_patches",
]
