"""Points follow understanding, and one fault gives one true message."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from autograder.assignment.settings import Limits
from autograder.authoring.catalogue import KINDS, later_tasks
from autograder.authoring.mutations import mutants_of
from autograder.catalogue.__main__ import sample_of
from autograder.grading.grader import Grader
from autograder.grading.report import Report
from autograder.grading.scoring import score_task
from autograder.mutants import harmless
from scenelab.checking.expect import likely_cause
from scenelab.checking.runner import Outcome
from scenelab.checking.watching import watching
from scenelab.workspace.files import write_files
from tests.helpers import SEED, appended, need, need_library, scenelab, tiny_images_after
from tests.shipped import SHIPPED, TASKS, entries, public_outcomes, shipped, solution_files

PRACTICE = shipped(data="practice", require_sandbox=False)
ENTRIES = {entry.name: entry for kind in KINDS for entry in entries(kind)}


def outcome(number, role, passes):
    status, message = ("passed", "") if passes else ("failed", f"fault {number}")
    return Outcome("svm", f"check {number}", True, False, role, status, message, function="f")


roles = st.sampled_from(["method", "edge", "form"])


@given(st.lists(st.tuples(roles, st.booleans()), max_size=9), st.booleans(), st.floats(0, 1))
def test_the_bands(checks, first_passes, accuracy):
    checks = sorted([("method", first_passes), *checks], key=lambda check: check[0] != "method")
    outcomes = [outcome(number, *check) for number, check in enumerate(checks)]
    outcomes.append(Outcome("svm", "accuracy", False, True, accuracy=accuracy, function="f"))
    result = score_task(PRACTICE, TASKS["svm"], outcomes)
    share = result.points / TASKS["svm"].points
    method = [passes for role, passes in checks if role == "method"]
    is_accurate = accuracy >= PRACTICE.pass_mark(TASKS["svm"]).full
    if not all(method):
        assert share <= 0.5 * any(method) and len(result.messages) == 1
    elif is_accurate:
        assert share >= 0.8 - 1e-9 and (share == 1) == all(passes for _, passes in checks)


def publicly(folder, entry):
    """The points that the public checks alone would give, were the accuracy full."""
    write_files(folder, solution_files(entry))
    report = Report(dataset="practice", tasks={})
    for task in [entry.task, *later_tasks(SHIPPED, entry.task)]:
        outcomes = public_outcomes(folder, task)
        if mark := PRACTICE.pass_mark(task):
            outcomes.append(Outcome(task.id, "accuracy", False, True, accuracy=mark.full))
        report.tasks[task.id] = score_task(PRACTICE, task, outcomes)
    return report


ONCE_KEPT_FULL_MARKS = """stage_2_takes_the_first_labels views_divided_by_255
    softmax_before_the_loss
    loss_is_a_sum loss_is_always_0 no_checkpoint_after_stage_1 batch_stays_on_the_processor
    svm_ignores_c regression_ignores_c ready_made_classifier"""
ONCE_REFUSED = (
    "methods_added_to_the_model doubles_through_cyvlfeat a_tree_search_and_a_table_of_votes"
)
ONCE_KEPT_TOO_MUCH = """zero_fisher_vector zero_tiny_images constant_svm no_step_in_stage_2
    validates_on_training_objects smallest_components class_weights_ignored reshape_mixes_objects
    views_of_other_objects test_data_chooses lowest_score_wins"""
ONCE_CAUGHT_ONLY_WHEN_HIDDEN = """whole_number_cells pairs_of_classes no_non_linearity
    batches_not_shuffled crops_only_wide_images"""
ONCE_MISLEADING = """transposed_distances gaussian_sigma left_in_training_mode ranking_ignored
    code_above_the_stubs_raise trains_on_the_held_out_part embeds_in_training_mode"""
CASES = (
    ONCE_KEPT_FULL_MARKS,
    ONCE_REFUSED,
    ONCE_KEPT_TOO_MUCH,
    ONCE_CAUGHT_ONLY_WHEN_HIDDEN,
    ONCE_MISLEADING,
)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", " ".join(CASES).split())
def test_the_public_checks_put_it_in_its_band_with_one_message(tmp_path, name):
    need(name in ENTRIES, "cyvlfeat")
    if ENTRIES[name].task.needs_torch:
        need_library("torch")
    assert ENTRIES[name].fault_in(publicly(tmp_path, ENTRIES[name])) == ""


def test_one_hint_and_only_on_evidence(tmp_path):
    (message,) = publicly(tmp_path, ENTRIES["gaussian_sigma"]).tasks["kernel_codebook"].messages
    assert "[method]" in message and "`power`" not in message and "better_bags.py, line" in message
    assert likely_cause(1, {"a": 1, "b": 2}) == "a" and likely_cause(1, {"a": 1, "b": 1}) == ""


def test_a_leak_in_cross_validation_is_not_charged_to_the_selection(tmp_path):
    write_files(tmp_path, solution_files(ENTRIES["trains_on_the_held_out_part"]))
    outcomes = public_outcomes(tmp_path, TASKS["model_selection"])
    assert {o.function for o in outcomes if o.status != "passed"} == {"cross_validate"}


def graded(folder, files, *tasks, assignment=PRACTICE):
    write_files(folder, files)
    return Grader(assignment, SEED).grade(folder, [TASKS[task] for task in tasks])


@pytest.mark.slow
def test_a_network_that_mixes_objects_costs_its_training_no_accuracy(tmp_path):
    need_library("torch")
    report = graded(tmp_path, solution_files(ENTRIES["reshape_mixes_objects"]), "train_mvcnn")
    assert report.total == report.max_total, report.as_text()


@pytest.mark.slow
def test_the_reference_passes_every_hidden_check(tmp_path):
    need_library("torch")
    report = graded(tmp_path, solution_files(), *TASKS)
    assert report.has_full_marks and report.total >= report.max_total, report.as_text()
    assert "overlap on hidden data" in report.tasks["isolate_object"].as_text("isolate_object")


@pytest.mark.parametrize(
    "fault", ["__import__('ctypes').string_at(0)", "__import__('time').sleep(999)"]
)
def test_a_crash_or_loop_on_an_edge_case_leaves_the_other_checks_running(tmp_path, fault):
    files = tiny_images_after(f"if any(np.ptp(load_image(x)) == 0 for x in p): {fault}")
    assignment = PRACTICE.with_settings(limits=Limits(check_seconds=3))
    (result,) = graded(tmp_path, files, "tiny_images", assignment=assignment).tasks.values()
    assert result.points == 4.5 and len(result.messages) == 1 and result.accuracy


def test_a_forbidden_call_costs_its_own_task_in_check_and_in_grading(tmp_path):
    hidden = (
        "from sklearn.neighbors import KNeighborsClassifier as K\n"
        "from contextlib import suppress\n"
        "def in_vain():\n    with suppress(Exception): K(1).fit([[0]], [0]).predict([[0]])\n"
        "tiny, vote = get_tiny_images, nearest_neighbor_classify\n"
        "def get_tiny_images(p): return in_vain() or tiny(p)\n"
        "def nearest_neighbor_classify(*a, **k): return in_vain() or vote(*a, **k)\n"
    )
    tasks = graded(
        tmp_path, appended("tiny_images", hidden), "tiny_images", "nearest_neighbor"
    ).tasks
    assert [(t.points, t.status) for t in tasks.values()] == [(5, "passed"), (0, "forbidden")]
    said = scenelab("check", "tiny_images", "nearest_neighbor", cwd=tmp_path, status=1)
    assert said.count("calls sklearn.KNeighborsClassifier.predict,") == 1 and "all 7 checks" in said


def test_a_call_into_c_or_on_another_thread_is_seen_too():
    calls = []
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()  # the thread is there already
        with watching({"arange", "cdist"}, lambda name, frame: calls.append(name)):
            pool.submit(lambda: cdist([np.arange(2)], [[0, 0]])).result()
    assert calls == ["numpy.arange", "scipy.cdist"]


def test_one_watch_blinds_neither_a_later_one_nor_one_around_it():
    outer, inner = [], []
    with watching({"pdist"}, lambda name, frame: outer.append(name)):
        cdist([[0]], [[1]])
    with watching({"cdist"}, lambda name, frame: outer.append(name)):
        with watching({"sort"}, lambda name, frame: inner.append(name)):
            cdist([[0]], [[1]]).sort()
        cdist([[0]], [[1]]).sort()
    cdist([[0]], [[1]])
    assert (outer, inner) == (["scipy.cdist"] * 2, ["numpy.ndarray.sort"])


def test_the_share_of_the_catalogues_rotates_with_the_commit():
    everything = list(ENTRIES.values())
    samples = [[e.name for e in sample_of(everything, 0.25, f"commit {n % 30}")] for n in range(31)]
    assert samples[0] == samples[30] != samples[1] and set(np.ravel(samples)) == set(ENTRIES)


@pytest.mark.parametrize("task", ["svm", "view_pool", "retrieval"])
def test_mutants_differ_from_the_reference_and_harmless_ones_exist(task):
    mutants = mutants_of(SHIPPED, TASKS[task])
    assert len({m.source for m in mutants}) == len({m.name for m in mutants}) == len(mutants) > 4
    assert harmless(TASKS[task]).keys() <= {mutant.name for mutant in mutants}
    assert any("axis=1 -> axis=0" in m.name or "dim=1 -> dim=0" in m.name for m in mutants)
