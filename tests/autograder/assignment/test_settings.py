import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.assignment.full import load_assignment
from autograder.assignment.settings import PassMark, read_settings
from autograder.authoring.calibrate import pass_mark, with_marks
from scenelab.errors import ScenelabError
from tests.shipped import SHIPPED, TASKS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('dat = "scenes"', "key 'dat'. Did you mean 'data'"),
        ("[limits]\nmemory = 1", "limits: There is no key 'memory'"),
        ("[limits]\nmemory_mb = '4 GB'", "limits.memory_mb"),
        ("[points]\nsvn = 3", "Did you mean 'svm'"),
        ("[points]\nsvm = -1", "points.svm"),
        ("[points]\nsvm = nan", "points.svm"),
        ('notebooks = ["01_tiny"]', "Did you mean '01_tiny_images'"),
        ("[pass_marks.scenes]\nsvm = {zero = 30, full = 55}", "pass_marks.scenes.svm.zero"),
        ("[pass_marks.scenes]\nsvm = {zero = 0.6, full = 0.5}", "must rise"),
        ('skip = ["SVM"]', "to skip called 'SVM'. Did you mean 'svm'"),
        ('bonus = ["q_choosing"]', "Did you mean 'q_choosing_k'"),
        ('[limits]\nskip = ["svm"]', "Move 'skip' to the top"),
        ("", "is empty"),
        ("data = scenes", "line 1"),
        ('data = ""', "data: "),
    ],
)
def test_a_mistake_is_named(tmp_path, text, words):
    (tmp_path / "scenelab.toml").write_text(text)
    with pytest.raises(ScenelabError) as raised:
        load_assignment(read_settings(tmp_path / "scenelab.toml"))
    assert words in str(raised.value)


def test_calibrated_marks_replace_the_shipped_ones_and_keep_comments(tmp_path):
    mark, file = PassMark(zero=0.1, full=0.2), tmp_path / "scenelab.toml"
    text = with_marks("# mine\r\n[points]\r\nsvm = 9\r\n", SHIPPED, [(TASKS["svm"], mark, "n")])
    file.write_text(text, "utf-8-sig")
    assignment = load_assignment(read_settings(file))
    assert text.startswith("# mine") and assignment.tasks["svm"].points == 9
    assert assignment.pass_mark(TASKS["svm"]) == mark
    assert assignment.pass_mark(TASKS["gist"]) == SHIPPED.pass_mark(TASKS["gist"])


@given(st.lists(st.lists(st.floats(0.05, 1), min_size=3), min_size=1), st.integers(2, 40))
def test_every_measured_solution_clears_its_pass_mark(runs, classes):
    mark = pass_mark(runs, classes, 40 * classes)
    assert all(mark.credit(a) == 1 and a <= mark.implausible for run in runs for a in run)
    assert mark.credit(1 / classes) == 0 or mark.zero == 0
