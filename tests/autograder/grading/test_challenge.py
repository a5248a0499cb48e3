"""The open task: its scale, its bonus, its calibration and its forbidden calls."""

import inspect
from importlib import import_module

import pytest
from pydantic import ValidationError

from autograder.assignment.full import load_assignment
from autograder.assignment.settings import BONUS_SPAN, PassMark
from autograder.assignment.versions import grading_version
from autograder.authoring.calibrate import above_baseline, with_bonus
from autograder.authoring.catalogue import entries
from autograder.grading.grader import Grader
from autograder.grading.scoring import score_task
from scenelab.checking.runner import Outcome
from scenelab.errors import ScenelabError
from scenelab.pipelines import PIPELINES
from scenelab.workspace.files import write_files
from tests.helpers import SEED, appended, need_library
from tests.shipped import SHIPPED, TASKS, public_outcomes, solution_files

TASK = TASKS["challenge"]
MARK = SHIPPED.pass_mark(TASK)


def scored(accuracy, *failed_roles):
    outcomes = [Outcome(TASK.id, "works", True, False)]
    outcomes += [Outcome(TASK.id, role, True, False, role, "failed", role) for role in failed_roles]
    return score_task(
        SHIPPED, TASK, [*outcomes, Outcome(TASK.id, "", False, True, accuracy=accuracy)]
    )


def test_points_rise_from_the_baseline_to_full_marks_and_on_to_the_bonus():
    steps = [MARK.zero, (MARK.zero + MARK.full) / 2, MARK.full, MARK.bonus_from]
    steps += [MARK.bonus_from + BONUS_SPAN / 2, MARK.bonus_from + BONUS_SPAN]
    assert [scored(accuracy).points for accuracy in steps] == [0, 3, 6, 6, 7, 8]


def test_a_strong_entry_is_not_flagged_and_a_nearly_perfect_one_waits():
    strong, perfect = scored(0.96), scored(0.99)
    assert (strong.points, strong.status, perfect.points, perfect.status) == (
        8,
        "passed",
        0,
        "flagged",
    )
    assert "8 / 6" in strong.as_text(TASK.id) and "a bonus of 2" in strong.as_text(TASK.id)


def test_a_failed_check_costs_its_share_of_the_bonus_too():
    slip, wrong = scored(0.96, "edge"), scored(0.96, "method")
    assert (slip.points, wrong.points) == (7.2, 2) and not slip.has_full_marks


def test_calibration_uses_a_baseline_and_a_bonus_only_where_the_data_has_room():
    mark = PassMark(zero=0.48, full=0.8)
    assert [above_baseline(mark, b).zero for b in (0.3, 0.6751, 0.79)] == [0.48, 0.676, 0.48]
    marks = [with_bonus(mark, highest) for highest in (0.8601, 0.93, 0.96)]
    assert [(m.bonus_from, m.implausible) for m in marks] == [(0.861, 0.97), (0.93, 1), (None, 1)]
    assert "bonus_from" not in mark.model_dump()
    with pytest.raises(ValidationError, match="full <= bonus_from"):
        PassMark(zero=0.5, full=0.8, bonus_from=0.7)


def declaring(old, new):
    text = SHIPPED.content["assignment.toml"]
    return load_assignment(content=SHIPPED.content | {"assignment.toml": text.replace(old, new)})


def test_a_change_of_the_new_keys_grades_again_and_a_senseless_one_is_refused():
    changed = [declaring(b"extra_points = 2", b""), declaring(b"leaderboard = true", b"")]
    assert len({grading_version(a, a.tasks[TASK.id]) for a in (SHIPPED, *changed)}) == 3
    with pytest.raises(ScenelabError, match="needs an accuracy_share"):
        declaring(b"accuracy_share = 1\n", b"")
    with pytest.raises(ScenelabError, match="extra_points go from 0"):
        declaring(b"extra_points = 2", b"extra_points = -2")


def test_every_pipeline_and_every_part_of_one_for_scenes_is_forbidden():
    names = {pipeline.function for pipeline in PIPELINES.values()}
    for name in ("classic", "pyramids", "fisher", "deep", "ablation"):
        module = import_module(f"scenelab.pipelines.{name}")
        functions = inspect.getmembers(module, inspect.isfunction)
        names |= {n for n, f in functions if f.__module__ == module.__name__ and n[0] != "_"}
    assert {f"scenelab.{name}" for name in names} <= set(TASK.forbidden)


@pytest.mark.parametrize(
    ("statement", "call"),
    [
        ("import torch; torch.load('absent.pt')", "torch.load"),
        ("import torch; torch.hub.load('absent', 'net', source='local')", "torch.load"),
        ("from scenelab.datasets import load_dataset as d; d('absent')", "scenelab.load_dataset"),
        ("from scenelab.pipelines.fisher import FisherEncoder as F; F(0, [])", "FisherEncoder"),
        ("from scenelab.networks import pretrained; pretrained('absent')", "scenelab.pretrained"),
        pytest.param(
            "import timm; timm.create_model('test_resnet', True, {'file': 'absent.pt'})",
            "timm.load_pretrained",
            marks=pytest.mark.slow,
        ),
        pytest.param("import timm; timm.create_model('test_resnet')", "", marks=pytest.mark.slow),
    ],
)
def test_loading_weights_is_forbidden_and_an_untrained_network_is_not(tmp_path, statement, call):
    need_library("timm")
    code = f"def classify_scenes(train, labels, test):\n    {statement}\n    return labels[:1]"
    write_files(tmp_path, appended(TASK.id, code))
    first = public_outcomes(tmp_path, TASK)[0]
    assert first.status == ("forbidden" if call else "failed") and call in first.message


@pytest.mark.slow
@pytest.mark.usefixtures("scenes", "sandbox")
def test_on_real_scenes_the_plain_bag_earns_next_to_nothing_and_the_reference_all(tmp_path):
    results = []
    for name, changes in (("bag", entries(SHIPPED, [TASK], "baseline")), ("reference", [])):
        write_files(tmp_path / name, solution_files(*changes))
        results.append(Grader(SHIPPED, SEED).grade(tmp_path / name, [TASK]).tasks[TASK.id])
    bag, reference = results
    assert bag.points < 1 and not bag.public_messages and reference.has_full_marks
    assert 0 < bag.standing.seconds < reference.standing.seconds < TASK.seconds / 5
