import json
import random

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from autograder.release.stubs import stub_files
from autograder.similarity.fingerprints import fingerprints, pieces_of
from autograder.similarity.ranking import rank_pairs
from benchmarks.copies import class_with_copies, disguised
from tests.helpers import hand_in, run, with_entries, zipped
from tests.shipped import NOTEBOOKS, SHIPPED, shipped, solution_files

CLASSIC = shipped(notebooks=list(NOTEBOOKS[:3]))
FUNCTIONS = set(SHIPPED.task_of_function)
ORIGINAL = """
import numpy as np
def gist(image, size=4):
    low = np.percentile(image[::size], 5)
    high = np.percentile(image[:, ::size], 95)
    return np.clip((image - low) / (high - low), 0, 1)
"""
DISGUISED = """
from numpy import clip, percentile as p
def unused(a):
    return sorted(a)[len(a) // 2] + 17
def gist(picture: "Array", step: int = 4):
    'Mine.'
    top = p(picture[:, ::step], 95)  # the top
    nothing = [i * i for i in range(9)]
    print("working on", picture.shape[0])
    bottom = p(picture[::step], 5)
    result = clip((picture - bottom) / (top - bottom), 0, 1)
    return result
def broken(:
"""


def prints(code):
    return fingerprints(pieces_of(code, FUNCTIONS))


def test_names_order_comments_imports_and_dead_code_change_nothing():
    assert prints({"a.py": ORIGINAL.encode()}) == prints({"b.py": DISGUISED.encode()}) != set()
    assert prints({"a.py": ORIGINAL.encode()}) != prints(
        {"a.py": ORIGINAL.replace("95", "9").encode()}
    )


@given(st.integers(0, 1000))
def test_a_disguise_changes_no_fingerprint(seed):
    code = {"a.py": solution_files()["student_code/tiny_images.py"]}
    assert prints(disguised(code, FUNCTIONS, random.Random(seed))) == prints(code)


@pytest.mark.parametrize(
    "code", [b"\xff\x00", b"x = " + b"-" * 100_000 + b"1", b"x = 1" + b"+1" * 3000]
)
def test_code_that_cannot_be_read_has_no_fingerprints(code):
    assert prints({"a.py": b"y = x\n" + code}) == set()


def test_ten_copies_lead_in_a_generated_class_of_300():
    code, copies = class_with_copies(CLASSIC, 300, 10, seed=7)
    stubs = stub_files(CLASSIC)
    students = {str(i): prints(own) for i, own in enumerate([*code, stubs, stubs])}
    pairs = rank_pairs(students, {}, prints(stubs), 11)
    assert {(int(pair.first), int(pair.second)) for pair in pairs[:10]} == copies
    assert pairs[9].score > pairs[10].score


def test_the_command_compares_the_class_the_reference_and_earlier_terms(course, tmp_path):
    own = with_entries("z_scores_with_scikit_image")
    old = with_entries("block_means_by_matrices")
    copy = disguised(old, FUNCTIONS, random.Random(0))
    copy["student_code/tiny_images.py"] += b"\n# </div><script>f()</script>\n"
    for name, files in {"ann": own, "bo": copy, "cy": solution_files(), "di": {}, "ed": {}}.items():
        hand_in(course, name, {p: text for p, text in files.items() if "tiny" in p})
    (tmp_path / "2026").mkdir()
    for name in ("old", "twin"):
        (tmp_path / f"2026/{name}.zip").write_bytes(
            zipped({p: t for p, t in old.items() if "tiny" in p})
        )
    gradebook = (course.root / "gradebook.db").read_bytes()
    found = json.loads(run(course, "similar", "--json", "--against", tmp_path / "2026"))
    pairs = [tuple(name.rpartition(": ")[2] for name in p["students"]) for p in found["pairs"]]
    assert set(pairs[:3]) == {("bo", "old"), ("bo", "twin"), ("cy", "the reference")}
    assert not {"di", "ed"} & {name for pair in pairs for name in pair}
    assert ("old", "twin") not in pairs and found["with_reference"]["cy"] == ["tiny_images"]
    page = BeautifulSoup((course.root / "similar.html").read_text(), "html.parser")
    assert len(page.select(".pair")) == len(pairs) and page.select(".marked") and not page("script")
    assert (course.root / "gradebook.db").read_bytes() == gradebook
    assert "does not exist" in run(course, "similar", "--against", "nowhere", status=1)
