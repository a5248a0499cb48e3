from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checks.expect import as_array, expect, observe
from scenelab.checks.student import Student

LABELS = np.repeat(np.arange(4), 20)
EQUAL = [1.0] * 4


def objects(rng: Generator, noise: float = 0.2) -> np.ndarray:
    """Three views' features for each of `LABELS`."""
    return np.eye(4)[LABELS][:, None] + rng.normal(0, noise, (len(LABELS), 3, 4))


class Run:
    """One call of train_mvcnn, as the probe saw it."""

    def __init__(self, seen: dict[str, Any], epochs: int) -> None:
        history = seen["history"]
        expect(
            isinstance(history, list)
            and len(history) == epochs
            and all(isinstance(e, dict) and {"loss", "accuracy"} <= set(e) for e in history),
            f"For {epochs} epochs in all, return a list of {epochs} dicts, "
            'each with a "loss" and an "accuracy".',
        )
        self.seen = seen
        self.losses, self.accuracies = (
            as_array([epoch[key] for epoch in history], (epochs,)) for key in ("loss", "accuracy")
        )
        self.backbone_moved, self.statistics_moved, self.head_moved = as_array(seen["moved"], (3,))
        log = as_array(seen["log"], (len(seen["log"]), 6)).astype(int)
        self.call, self.number, self.guess = log.T[:3]
        self.training, self.learned, self.stale = log.T[3:] > 0
        self.held_out = np.setdiff1d(self.number, self.number[self.learned])
        self.steps = len(np.unique(self.call[self.learned]))


def train(student: Student, features: np.ndarray, head_epochs: int, fine_epochs: int) -> Run:
    seen = observe(student, "train_mvcnn", features, LABELS, EQUAL, [head_epochs, fine_epochs])
    return Run(seen, head_epochs + fine_epochs)


def expect_weighted(student: Student, epochs: list[int]) -> None:
    labels = np.arange(64) % 4 // 3
    for weights, heavier in (([1.0, 15.0], 1), ([1.0, 1.0], 0)):
        seen = observe(student, "train_mvcnn", np.zeros((64, 2, 2)), labels, weights, epochs)
        expect(
            as_array(seen["scores"], (64, 2))[0].argmax() == heavier,
            f"Of identical objects, 48 are of class 0 and 16 of class 1. With weights {weights} "
            f"class {heavier} weighs more, but after {epochs} epochs your model prefers the other.",
            "Give class_weights to the loss, in both stages.",
        )


def test_embed_objects(student: Student, rng: Generator) -> None:
    seen = observe(student, "embed_objects", rng.normal(size=(11, 3, 4)), 4)
    rows = as_array(seen["rows"], (11, 5), "For 11 objects")
    sizes, training, gradients = np.reshape(seen["embedded"], (-1, 3)).T
    expect(
        not training.any(), "embed_objects ran the model in training mode.", "Call model.eval()."
    )
    expect(not gradients.any(), "embed_objects recorded gradients.", "Use torch.no_grad().")
    expect((sizes <= 4).all(), f"With batch_size=4, you embedded batches of {sizes.tolist()}.")
    expect(np.allclose(rows, seen["expected"], atol=1e-3), "Row i is not model.embed of object i.")


def test_stage_1_trains_the_classifier_alone(student: Student, rng: Generator) -> None:
    run = train(student, objects(rng), 8, 0)
    expect(not run.backbone_moved, "With fine_epochs=0, the backbone's weights changed.")
    expect(
        not run.statistics_moved,
        "With fine_epochs=0, the backbone's batch-norm statistics changed.",
        "They change whenever it runs in training mode, even without gradients.",
    )
    predicted = as_array(run.seen["scores"], (80, 4)).argmax(axis=1)
    expect(
        np.mean(predicted == LABELS) > 0.7,
        "After 8 epochs on four well-separated classes, your model still mixes them up.",
        "Do the labels stay with their objects, and does the optimiser take a step?",
    )


def test_stage_2_trains_everything_gently(student: Student, rng: Generator) -> None:
    expect(
        train(student, objects(rng), 1, 2).backbone_moved,
        "After two epochs of fine-tuning, the backbone's weights are as before.",
        "Is it unfrozen again, and are its parameters in the optimiser?",
    )
    run = train(student, objects(rng), 0, 3)
    expect(run.head_moved, "Fine-tuning left the classifier as it was; train the whole network.")
    expect(
        run.backbone_moved < 2.5e-4 * max(1, run.steps),
        "The backbone's weights moved too fast, which undoes its pretraining.",
        "Give it a learning rate of 2e-4 or less.",
    )


def test_each_step_is_sound(student: Student, rng: Generator) -> None:
    for epochs in ((3, 0), (0, 3)):
        run = train(student, objects(rng), *epochs)
        expect(
            run.steps and run.training[run.learned].all(),
            f"With {list(epochs)} epochs, the classifier learned in eval mode, without dropout.",
            "Go back to training mode at the start of every epoch.",
        )
        expect(
            np.mean(run.stale[run.learned]) < 0.85,
            "Each step's gradient is added to those of all the steps before it.",
            "Call optimizer.zero_grad() for each batch.",
        )
        expect(not run.seen["changed_views"], "train_mvcnn changed the views.")


def test_validates_on_held_out_objects(student: Student, rng: Generator) -> None:
    run = train(student, objects(rng), 3, 2)
    expect(
        3 <= len(run.held_out) <= 20,
        f"Of 80 objects, {len(run.held_out)} were scored and never trained on; expected about 8.",
        "Split once, by object, and keep the same split for every epoch of both stages.",
    )
    expect(
        not run.training[np.isin(run.number, run.held_out)].any() and not run.seen["left_training"],
        "The model was in training mode for validation, or at the end, so dropout stayed on.",
        "Call model.eval() before you validate, and before you return.",
    )


def test_uses_the_class_weights(student: Student) -> None:
    expect_weighted(student, [12, 0])


def test_augments_the_training_batches(student: Student, rng: Generator) -> None:
    mark = len(LABELS)
    seen = observe(student, "augmented_training", objects(rng), LABELS, EQUAL, [0, 2], mark=mark)
    run = Run(seen, 2)
    times_augmented, number = np.divmod(run.number, mark)
    expect(
        run.steps and times_augmented[run.learned].all(),
        "Given an `augment`, stage 2 still trained on the views as they were.",
        "Give the model augment(batch); it returns a new tensor.",
    )
    expect(
        np.isin(number[times_augmented > 0], number[run.learned]).all(),
        "Held-out objects went through `augment`.",
        "Validate on the views as they are.",
    )


def test_resumes_from_a_checkpoint(student: Student, rng: Generator) -> None:
    plan = [[3, 1], [3, 2], [3, 2]]
    runs = observe(student, "resumed_training", objects(rng), LABELS, EQUAL, runs=plan)["runs"]
    first, second, third = (Run(seen, sum(epochs)) for seen, epochs in zip(runs, plan, strict=True))
    expect(
        np.allclose(first.losses, second.losses[:4]) and 0 < second.learned.sum() <= len(LABELS),
        "After [3, 1] epochs, a call for [3, 2] with the same checkpoint should run one epoch, "
        "and return the old history with one more entry.",
        "Save the history with the weights, and skip the epochs that it covers.",
    )
    expect(
        np.allclose(second.seen["scores"], third.seen["scores"], atol=1e-6),
        "A new model, resumed from a finished checkpoint, does not give the trained one's scores.",
        "Save after every epoch of stage 2, and load the weights into the model you are given.",
    )
    expect(
        not np.isin(second.number[second.learned], first.held_out).any(),
        "After resuming, you trained on objects that were held out before.",
        "Seed the split, or save it in the checkpoint.",
    )
