"""Each way of breaking an assignment is found, and the file to change is named."""

import pytest
from nbformat import v4

from autograder.demo import nbgrader
from scenelab.workspace.files import write_files
from tests.helpers import add_cells, answer_cell, append_to, replace_in, run, scenelab

SOLUTIONS, LESSON = "reference/words.py", "notebooks/01_words.ipynb"
COUNTING = "counts = Counter(split_words(text))\n    return max(counts, key=counts.__getitem__)"
MEASURING = "def test_on_data(student, exam): exam.record(0.5)"


def replacing(old, new):
    return lambda file: replace_in(file, old, new)


def adding(cell):
    return lambda file: add_cells(file, cell)


def with_a_helper(definition):
    def spoil(file):
        replace_in(file, "text.lower()", "fold(text.lower())")
        append_to(file, definition)

    return spoil


def without_markers(file):
    replace_in(file, f"### BEGIN SOLUTION\n    {COUNTING}\n    ### END SOLUTION", COUNTING)


BREAKS = {
    "no hidden checks": ("hidden/test_counting.py", lambda file: file.unlink(), "is missing"),
    "no hints": ("reference/words.toml", replacing("[counting]", "[other]"), "no hints"),
    "no entry": ("catalogue/wrong/counting.toml", lambda file: file.unlink(), "no wrong solution"),
    "stale entry": ("catalogue/wrong/counting.toml", replacing("max(", "top("), "no longer fits"),
    "mistyped entry": ("catalogue/wrong/counting.toml", replacing("says", "said"), "rarest.said"),
    "harmless entry": ("catalogue/wrong/counting.toml", replacing("min(", "max("), "misjudged"),
    "mistyped key": ("assignment.toml", replacing("points = 5", "pts = 5"), "no key 'pts'"),
    "no notebook": ("assignment.toml", replacing("01_words", "01_word"), "Did you mean"),
    "stray checks": ("checks/test_more.py", lambda file: file.touch(), "never runs"),
    "lost cell": (
        LESSON,
        replacing('"grade_id": "counting"', '"grade_id": "c"'),
        "called counting",
    ),
    "no answer": (LESSON, adding(answer_cell("q_new", 1, "")), "q_new has no model answer"),
    "failing cell": (LESSON, adding(v4.new_code_cell("1 / 0")), "'1 / 0' raised ZeroDivision"),
    "solution in lesson": (LESSON, adding(v4.new_markdown_cell(COUNTING)), "the solution of"),
    "solution in check": (
        "checks/test_counting.py",
        lambda file: append_to(file, f"def expected(text):\n    {COUNTING}\n"),
        "the solution of commonest_word",
    ),
    "no markers": (SOLUTIONS, without_markers, "would get commonest_word as it is"),
    "lone marker": (SOLUTIONS, replacing("    ### END SOLUTION\n\n", "\n"), "no partner"),
    "marker after code": (
        SOLUTIONS,
        lambda file: append_to(file, "A = 1  ### BEGIN SOLUTION\nB = 2  ### END SOLUTION"),
        "line of its own",
    ),
    "renamed function": (SOLUTIONS, replacing("def split_words", "def split"), "lacks split_words"),
    "not Python": (SOLUTIONS, replacing("return max", "return max("), "not valid Python"),
    "stub needs a secret": (SOLUTIONS, lambda f: append_to(f, "WORD = LETTERS"), "NameError"),
    "public reference": (
        "checks/test_counting.py",
        lambda file: append_to(file, "from autograder import reference"),
        "students do not have",
    ),
    "unmarked helper": (
        SOLUTIONS,
        with_a_helper("def fold(text): return text"),
        "get fold",
    ),
    "helper module": (SOLUTIONS, with_a_helper("from .tools import fold"), "get fold"),
    "renamed in trivial": ("catalogue/trivial.toml", replacing("split_words", "s"), "not define"),
    "measures unasked": (
        "assignment.toml",
        lambda file: append_to(file.parent / "hidden/test_counting.py", MEASURING),
        "must have an accuracy_share",
    ),
    "percentage": (
        "hidden/test_counting.py",
        lambda file: append_to(file, MEASURING.replace("0.5", "50")),
        "from 0 to 1, and got 50",
    ),
    "wrong solution": (SOLUTIONS, replacing("[a-z]+", "[a-n]+"), "fails a check"),
    "broken import": ("hidden/test_splitting.py", replacing("reference\n", "refrence\n"), "broke"),
    "empty check": (
        "hidden/test_counting.py",
        lambda f: append_to(f, "def test_x(): pass"),
        "unwritten",
    ),
}


LATE_STEPS = ("harmless entry", "failing cell")  # which come after grading the catalogues
CASES = [
    pytest.param(*case, id=name, marks=[pytest.mark.slow] * (name in LATE_STEPS))
    for name, case in BREAKS.items()
]


@pytest.mark.parametrize(("path", "spoil", "words_said"), CASES)
def test_a_fault_is_named_with_its_file(words, path, spoil, words_said):
    spoil(words.content_folder / path)
    said = run(words, "verify", status=1)
    assert str(words.content_folder / path) in said and words_said in said, said


@pytest.mark.parametrize("secret", ["secret_seed", "assignments/words/hidden/test_counting.py"])
def test_a_secret_that_was_copied_into_source_is_found(words, secret):
    write_files(words.folder("source"), {"notes.txt": (words.root / secret).read_bytes()})
    assert f"{words.folder('source') / 'notes.txt'} would give" in run(words, "verify", status=1)


def test_a_stub_that_begins_with_given_code_is_not_started(words):
    marker = "    ### BEGIN SOLUTION\n"
    line = "    small_letters = text.lower()\n"
    replace_in(words.content_folder / SOLUTIONS, marker + line, line + marker)
    nbgrader(words, "generate_assignment", "words", "--force")
    assert "splitting: not started" in scenelab(
        "check", "splitting", cwd=words.folder("release"), status=1
    )


@pytest.mark.slow
def test_an_added_task_works_as_it_is_and_takes_only_a_free_name(words):
    before = {file: file.read_bytes() for file in words.content_folder.rglob("*.*")}
    for name in ("counting", "split_words", "words", "Counter", "class", "../x", "sum"):
        run(words, "add-task", name, status=1)
    assert before == {file: file.read_bytes() for file in words.content_folder.rglob("*.*")}
    for name in ("centring", "centring_2"):
        assert f"hidden/test_{name}.py" in run(words, "add-task", name)
    assert "splitting, counting, centring, centring_2." in run(words, "verify")
