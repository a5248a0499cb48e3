"""What `skip`, `bonus` and the choice of notebooks do to a release."""

import ast
import builtins
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import v4

from autograder.assignment.full import load_assignment
from autograder.assignment.settings import Settings
from autograder.assignment.solutions import names_bound, names_used
from autograder.authoring.leaks import leaks
from autograder.authoring.parts import missing_essentials
from autograder.release.lessons import released_lessons
from autograder.release.stubs import is_stub, stub_files
from autograder.release.supplied import supplied_functions
from scenelab.assignment import assignment_from_json
from scenelab.workspace.answers import grade_id
from tests.helpers import SEED, answer_cell
from tests.shipped import NOTEBOOKS, SHIPPED, STUBS, shipped, solution_files


def undefined_names(source):
    nodes = list(ast.walk(tree := ast.parse(source)))
    defined = {name for node in nodes for name in names_bound(node)}
    defined |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return names_used(tree) - defined - set(dir(builtins))


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(NOTEBOOKS), min_size=1, unique=True),
    st.sets(st.sampled_from(list(SHIPPED.items)), min_size=5),
)
def test_any_choice_gives_a_whole_release_with_only_what_is_chosen(notebooks, skip):
    assignment = shipped(notebooks=notebooks, skip=sorted(skip))
    chosen = {n for n, item in SHIPPED.items.items() if item.notebook in notebooks} - skip
    lessons, stubs = (
        released_lessons(assignment),
        b"".join(stub_files(assignment).values()).decode(),
    )
    assert {grade_id(cell) for cells in lessons.values() for cell in cells} - {None} == chosen
    assert set(re.findall(r'"(\w+): write', stubs)) == chosen & SHIPPED.tasks.keys()
    assert assignment_from_json(assignment.to_json()).items == assignment.items
    assert [*missing_essentials(assignment), *leaks(assignment, SEED, {})] == []
    for stub in stub_files(assignment).values():
        assert not undefined_names(stub)
    for cells in lessons.values():
        code = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code")
        assert not undefined_names(code)
        assert all(f" {name}(" in stubs for name in re.findall(r"student\.(\w+)", code))
        assert not any(f"`{name}`.**" in json.dumps(cells) for name in skip)


@pytest.mark.parametrize(
    ("choice", "supplied"),
    [
        ({"notebooks": list(NOTEBOOKS[5:])}, set()),
        ({"skip": ["nearest_neighbor"]}, {"nearest_neighbor_classify"}),
        ({"skip": ["retrieval", "q_retrieval"]}, set()),
        ({"skip": ["retrieval"]}, {"rank_shapes", "mean_average_precision"}),
        ({"skip": ["spatial_pyramid"]}, {"spatial_pyramid"}),  # which only a pipeline calls
        ({"notebooks": [NOTEBOOKS[4]]}, {"svm_classify"}),
    ],
)
def test_only_what_is_needed_is_supplied(choice, supplied):
    assert supplied_functions(shipped(**choice)).keys() == supplied


def test_a_stub_of_an_earlier_release_is_still_no_work():
    stub, solved = (files["student_code/mvcnn.py"] for files in (STUBS, solution_files()))
    other = shipped(notebooks=[NOTEBOOKS[1]])
    for assignment in (SHIPPED, other):
        assert is_stub(assignment, "mvcnn.py", stub.replace(b"batch_size", b"count"))
        assert not is_stub(assignment, "mvcnn.py", solved)
        assert not is_stub(assignment, "mvcnn.py", stub + b"from mine import view_pool")


def test_a_skipped_question_takes_the_plain_text_above_it_along():
    path = "notebooks/01_tiny_images.ipynb"
    notebook = json.loads(SHIPPED.content[path])
    notebook["cells"] += [v4.new_markdown_cell("Why 16?"), answer_cell("q_mine", 1, "Because.")]
    content = SHIPPED.content | {path: json.dumps(notebook).encode()}
    assignment = load_assignment(Settings(skip=["q_mine"]), content=content)
    assert released_lessons(assignment) == released_lessons(SHIPPED)
