from typing import Any

import numpy as np
from numpy.random import Generator

from scenelab.checking.expect import as_array, expect, relative_difference
from scenelab.checking.roles import edge, form, or_else_with
from scenelab.checking.student import Student
from scenelab.checks.helpers.spies import observe
from scenelab.checks.helpers.training_runs import (
    LABELS,
    VIEWS,
    Run,
    expect_whole_objects,
    objects,
    observe_runs,
    table,
    train,
)

STAGES = ("stage 1", "stage 2")
with_own_parts_or_stand_ins = or_else_with("embed_objects", "MVCNN")


def embedding(student: Student, rng: Generator) -> np.ndarray:
    """For each call of the backbone: its views, training mode, gradients, -, on the device."""
    features = rng.normal(size=(11, VIEWS, 4))
    seen = observe(student, "embed_objects", features, 4, concessions=student.concessions)
    rows, calls = as_array(seen["rows"], (11, 5), "For 11 objects"), table(seen["backbone"], 5)
    expect_whole_objects(seen)
    expect(len(calls), "embed_objects never ran the model.")
    expect(not calls[:, 1].any(), "The model ran in training mode.", "Call model.eval().")
    expect(np.allclose(rows, seen["expected"], atol=1e-3), "Row i is not model.embed of object i.")
    return calls.T


@or_else_with("MVCNN")
def test_embed_objects(student: Student, rng: Generator) -> None:
    embedding(student, rng)


@with_own_parts_or_stand_ins
def test_learns_each_objects_own_label(student: Student, rng: Generator) -> None:
    run = train(student, objects(rng), 1, 1, spread=0.7)
    for stage, rows in zip(STAGES, run.epochs(), strict=True):
        pushed_up, pushed_down = (
            np.mean(pick(run.gradients[rows], axis=1) == run.labels[rows])
            for pick in (np.argmin, np.argmax)
        )
        expect(
            pushed_up > 0.9,
            f"In {stage}, the loss favours an object's own class {pushed_up:.0%} of the time.",
            "The loss has the wrong sign."
            if pushed_down > 0.9
            else "Index the labels with the same batch as the views.",
        )


@with_own_parts_or_stand_ins
def test_loss_is_cross_entropy(student: Student, rng: Generator) -> None:
    run = train(student, objects(rng), 1, 1, spread=0.7)
    for stage, rows in zip(STAGES, run.epochs(), strict=True):
        # Its gradient is a multiple of the probabilities less the target, which may be smoothed.
        errors = []
        for row in rows:
            target = np.eye(4)[run.labels[row]]
            terms = np.column_stack([run.shares[row] - target, target - 0.25])
            fitted = terms @ np.linalg.lstsq(terms, run.gradients[row])[0]
            errors.append(abs(fitted - run.gradients[row]).max() / max(abs(fitted).max(), 1e-20))
        expect(
            np.median(errors) < 0.01 and run.gradients[rows].any(),
            f"In {stage}, your loss is not the cross-entropy of the model's scores.",
            "cross_entropy takes raw scores, and applies the softmax itself.",
        )


@with_own_parts_or_stand_ins
def test_uses_the_class_weights(student: Student, rng: Generator) -> None:
    weights = [3.0, 1.0, 27.0, 9.0]
    run = train(student, objects(rng), 1, 1, weights=weights, spread=0.1)
    for stage, rows in zip(STAGES, run.epochs(), strict=True):
        own = rows, run.labels[rows]
        pull = np.maximum(-run.gradients[own] / (1 - run.shares[own]), 1e-20)
        # Within a batch, each object's pull is in proportion to its weight.
        batches = run.call[rows] if len(set(run.call[rows])) < len(rows) else np.zeros(len(rows))
        same_batch = np.equal.outer(batches, batches)
        pulls, wanted = (
            np.subtract.outer(v, v)[same_batch] for v in np.log([pull, np.take(weights, own[1])])
        )
        power = pulls @ wanted / max(wanted @ wanted, 1e-9)
        expect(
            0.6 < power < 1.3,
            f"In {stage}, objects do not count in proportion to their class_weights, {weights}.",
            "Give class_weights to the loss, in both stages." * bool(abs(power) < 0.1),
        )


@with_own_parts_or_stand_ins
def test_validates_on_held_out_objects(student: Student, rng: Generator) -> None:
    run = train(student, objects(rng), 3, 2)
    expect(
        3 <= len(run.held_out) <= 20,
        f"Of 80 objects, {len(run.held_out)} were scored and never trained on; expected about 8.",
        "Split once, by object, and keep the same split for every epoch of both stages.",
    )
    expect(
        np.ptp(run.held_out) >= len(run.held_out),
        "The held-out objects are neighbours in a list that is sorted by class.",
        "Draw them at random.",
    )
    expect(
        not run.training[np.isin(run.number, run.held_out)].any(),
        "The model was in training mode for validation, so dropout stayed on.",
        "Call model.eval() before you validate.",
    )


@with_own_parts_or_stand_ins
def test_stage_1_trains_the_classifier_alone(student: Student, rng: Generator) -> None:
    run = train(student, objects(rng), 8, 0)
    expect(not run.backbone_moved, "With fine_epochs=0, the backbone's weights changed.")
    expect(
        not run.statistics_moved,
        "With fine_epochs=0, the backbone's batch-norm statistics changed.",
        "They change whenever it runs in training mode, even without gradients.",
    )
    expect(run.head_moved, "The classifier's weights never changed.", "Does the optimiser step?")
    predicted = as_array(run.seen["scores"], (80, 4)).argmax(axis=1)
    expect(
        np.mean(predicted == LABELS) > 0.7,
        "After 8 epochs on four well-separated classes, your model still mixes them up.",
    )
    losses = run.true_losses()
    expect(
        losses[0] - losses[-1] > (losses[0] - min(losses)) / 2,
        "On four well-separated classes, the loss fell and then rose again.",
    )


@with_own_parts_or_stand_ins
def test_stage_2_trains_everything_gently(student: Student, rng: Generator) -> None:
    for mark in (0, len(LABELS)):  # without an `augment`, and with one
        run = train(student, objects(rng), 0, 3, mark=mark)
        expect(
            run.head_moved or run.backbone_moved,
            "Fine-tuning changed no weight at all.",
            "Does the optimiser step, after backward() and before zero_grad()?",
        )
        expect(run.head_moved, "Fine-tuning left the classifier as it was; train all the network.")
        expect(
            run.backbone_moved < 2.5e-4 * run.steps,
            "The backbone's weights moved too fast, which undoes its pretraining.",
            "Give it a learning rate of 2e-4 or less.",
        )
        expect(
            run.head_moved < 0.05 * run.steps,
            "The classifier's weights leap at every step, which undoes stage 1.",
            "Its learning rate is far too high.",
        )
        expect(
            np.mean(as_array(run.seen["scores"], (80, 4)).argmax(axis=1) == LABELS) > 0.4,
            "Fine-tuning from blank weights left the model no better than guessing.",
        )
        expect(
            train(student, objects(rng), 1, 2, mark=mark).backbone_moved,
            "After two epochs of fine-tuning, the backbone's weights are as before.",
            "Is it unfrozen again, and are its parameters in the optimiser?",
        )


@with_own_parts_or_stand_ins
def test_each_step_is_sound(student: Student, rng: Generator) -> None:
    run = train(student, objects(rng), 2, 2)
    for epoch, rows in enumerate(run.epochs()):
        stage = STAGES[epoch // 2]
        expect(
            run.training[rows].all(),
            f"In {stage}, the classifier learned in evaluation mode, without dropout.",
            "Go back to training mode at the start of every epoch.",
        )
        expect(
            np.mean(run.stale[rows]) < 0.85 or len(set(run.call[rows])) == 1,
            f"In {stage}, each step's gradient is added to those of the steps before it.",
            "Call optimizer.zero_grad() for each batch.",
        )
        expect(
            44 < len(set(run.number[rows])) == len(rows),
            f"In {stage}, an epoch does not go once through the training objects.",
        )
        expect(
            np.mean(np.diff(run.labels[rows]) != 0) > 0.3,
            f"In {stage}, the batches follow the list's order, so each holds one class.",
            "Shuffle the training objects.",
        )


@edge
@or_else_with("MVCNN")
def test_embedding_is_light_on_memory(student: Student, rng: Generator) -> None:
    views, _, gradients, _, _ = embedding(student, rng)
    expect(not gradients.any(), "embed_objects recorded gradients.", "Use torch.no_grad().")
    expect(max(views) <= 4 * VIEWS, f"With batch_size=4, one batch had {max(views):.0f} views.")


@edge
@or_else_with("MVCNN")
def test_embedding_would_run_on_a_gpu(student: Student, rng: Generator) -> None:
    expect(embedding(student, rng)[4].all(), "A batch was not moved to the model's device.")


@edge
@with_own_parts_or_stand_ins
def test_training_would_run_on_a_gpu(student: Student, rng: Generator) -> None:
    seen = train(student, objects(rng), 1, 1, follow_devices=True).seen
    hint = "That works here, but not on a GPU. Use x = x.to(device), and model.to(device)."
    expect(
        table(seen["backbone"], 5)[:, 4].all(),
        "The model or a batch never reached the device.",
        hint,
    )
    expect(not seen["mixed_devices"], "The labels or the weights never reached the device.", hint)


@edge
@with_own_parts_or_stand_ins
def test_reports_the_mean_loss(student: Student, rng: Generator) -> None:
    run = train(student, objects(rng), 2, 2, spread=0.4)
    means = run.true_losses(), run.true_losses(by_batch=True)
    for loss, by_batch, reported in zip(*means, run.losses, strict=True):
        expect(
            0.95 * min(loss, by_batch) < reported < 1.05 * max(loss, by_batch),
            f'An epoch\'s mean loss was {loss:.3g}, and you report a "loss" of {reported:.3g}.',
            "That is the sum over its batches." * bool(abs(reported / loss - run.steps / 4) < 0.5),
        )


@edge
@with_own_parts_or_stand_ins
def test_reports_the_held_out_accuracy(student: Student, rng: Generator) -> None:
    for epochs, noise in (((3, 0), 0.4), ((3, 0), 1.0), ((2, 1), 0.4), ((2, 1), 1.0)):
        run = train(student, objects(rng, noise), *epochs)
        is_right = dict(zip(run.number, run.scores.argmax(axis=1) == run.labels, strict=True))
        right = [is_right[number] for number in run.held_out]
        expect(
            right and abs(run.accuracies[-1] - np.mean(right)) < 1e-3,
            'The last "accuracy" is not the share of held-out objects labelled correctly.',
            "Report it from 0 to 1." * bool(run.accuracies[-1] > 1),
        )
        last_scores = dict(zip(run.number, run.scores, strict=True))
        validated = np.array([last_scores[number] for number in run.held_out])
        final = as_array(run.seen["scores"], (80, 4))[run.held_out]
        expect(
            relative_difference(validated, final) < 0.02,
            "The last validation did not score the held-out objects with the model as it ended.",
            "Fine-tuning changes the descriptors, so compute theirs again." * bool(epochs[1]),
        )


@edge
@with_own_parts_or_stand_ins
def test_augments_the_training_batches(student: Student, rng: Generator) -> None:
    run = train(student, objects(rng), 0, 2, mark=len(LABELS))
    times_augmented, number = np.divmod(run.number, len(LABELS))
    expect(
        times_augmented[run.learned].all(),
        "Given an `augment`, stage 2 still trained on the views as they were.",
        "Give the model augment(batch); it returns a new tensor.",
    )
    expect(
        np.isin(number[times_augmented > 0], number[run.learned]).all(),
        "Held-out objects went through `augment`.",
        "Validate on the views as they are.",
    )


@edge
@with_own_parts_or_stand_ins
def test_resumes_from_a_checkpoint(student: Student, rng: Generator) -> None:
    features = objects(rng)
    epoch = len(train(student, features, 1, 1).epochs()[0])
    for done, hint in (
        (2, "Save at the end of stage 1."),
        (3, "Save after each epoch of stage 2."),
    ):
        whole: dict[str, Any] = {"epochs": [2, 3]}
        runs = [whole | {"stop_after": (done + 0.3) * epoch}, whole, whole]
        resumed, finished = (Run(seen, 5) for seen in observe_runs(student, features, runs)[1:])
        again = resumed.learned.sum() / epoch
        expect(
            round(again) == 5 - done,
            f"Of [2, 3] epochs, {done} were done when training was cut short. Resumed from the "
            f"checkpoint, it ran {again:.0f} more.",
            hint * (round(again) in (3, 5)),
        )
        expect(
            not finished.steps and np.allclose(resumed.losses, finished.losses),
            "Resumed from a finished checkpoint, you do not return the history that it holds.",
        )
        expect(
            np.allclose(resumed.seen["scores"], finished.seen["scores"], atol=1e-6),
            "A new model, resumed from a finished checkpoint, is not the trained one.",
            "Save after the last epoch too, and load the weights into the given model.",
        )
    runs = [{"epochs": [2, 1]}, {"epochs": [2, 2]}]
    first, second = (
        Run(seen, 3 + i) for i, seen in enumerate(observe_runs(student, features, runs))
    )
    expect(
        not np.isin(second.number[second.learned], first.held_out).any(),
        "After resuming, you trained on objects that were held out before.",
        "Seed the split, or save it in the checkpoint.",
    )


@form
@with_own_parts_or_stand_ins
def test_leaves_things_as_promised(student: Student, rng: Generator) -> None:
    features = objects(rng)
    resumed = observe_runs(student, features, [{"epochs": [1, 1]}] * 2)[1]
    for seen in (train(student, features, 1, 0).seen, train(student, features, 1, 1).seen, resumed):
        expect(not seen["changed_views"], "train_mvcnn changed the views.")
        expect(not seen["left_training"], "The model was left in training mode, with dropout on.")
