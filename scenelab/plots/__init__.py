"""The lessons' figures. Each function shows one, on white so that it reads in any theme."""

from scenelab.plots.canvas import gallery
from scenelab.plots.charts import (
    accuracy_bars,
    confusion,
    confusion_counts,
    learning_curves,
    ranked_classes,
    sweep,
)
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
from scenelab.plots.networks import (
    accuracy_by_views,
    first_filters,
    view_responses,
    winning_views,
)
from scenelab.plots.objects import (
    best_matches,
    colour_histograms,
    keypoints,
    masks,
    object_views,
)
from scenelab.plots.outlines import canny_edges, closings, darker_than
from scenelab.plots.plane import clusterings, falling_error, margin, plane_of, regions
from scenelab.plots.plug_marks import class_marks, telling_faces
from scenelab.plots.scenes import examples, neighbours, ranked, shrunk, tiny_images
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
    "accuracy_by_views",
    "best_matches",
    "between",
    "busiest_patch",
    "canny_edges",
    "class_marks",
    "closings",
    "clusterings",
    "colour_histograms",
    "confusion",
    "confusion_counts",
    "darker_than",
    "examples",
    "explore",
    "falling_error",
    "first_filters",
    "fisher_parts",
    "gabor_energy",
    "gallery",
    "glance",
    "kernel_picture",
    "keypoints",
    "learning_curves",
    "margin",
    "masks",
    "mixture",
    "most_alike",
    "neighbours",
    "object_views",
    "plane_of",
    "pyramid_cells",
    "pyramid_match",
    "ranked",
    "ranked_classes",
    "regions",
    "same_bag",
    "score_bars",
    "score_lines",
    "shrunk",
    "sift_grid_on",
    "sift_steps",
    "soft_votes",
    "sweep",
    "telling_faces",
    "tiny_images",
    "view_responses",
    "vote_map",
    "waves",
    "winning_views",
    "within_words",
    "word_flips",
    "word_map",
    "word_patches",
]
