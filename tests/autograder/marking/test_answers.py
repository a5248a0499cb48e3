"""A written answer reaches its marker as the student saw it."""

import base64
import io
import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from nbconvert.filters import markdown2html_mistune
from nbformat import v4
from PIL import Image

from autograder.files import PROJECT
from autograder.marking.rendering import from_markdown
from scenelab.workspace.answers import grade_id
from tests.helpers import (
    FIRST,
    NOTEBOOK,
    SECOND,
    collected,
    hand_in,
    mark,
    notebook_with,
    run,
    totals,
    zipped,
)


def png(colour):
    Image.new("RGB", (8, 8), colour).save(content := io.BytesIO(), "png")
    return content.getvalue()


def uri(content):
    return "data:image/png;base64," + base64.b64encode(content).decode()


def shown(markdown):
    """Formgrader reads each stored cell as Markdown."""
    return BeautifulSoup(markdown2html_mistune(markdown), "html.parser")


def page(course, student, question=None):
    cells = json.loads((course.folder("autograded", student) / f"{NOTEBOOK}.ipynb").read_bytes())[
        "cells"
    ]
    chosen = (cell for cell in cells if question in (None, grade_id(cell)))
    return shown("\n\n".join(cell["source"] for cell in chosen))


def untouched(course):
    release = course.folder("release")
    own = (release / "README.md", *release.glob("student_code/*.py"))
    return {file.relative_to(release).as_posix(): file.read_bytes() for file in own}


def test_an_automatic_zero_is_only_for_those_who_wrote_nothing(course):
    blank, text = notebook_with(course), "It is the brightness."
    without_cell = json.loads(
        notebook_with(course, added=[v4.new_markdown_cell(text)])[f"{NOTEBOOK}.ipynb"]
    )
    without_cell["cells"] = [cell for cell in without_cell["cells"] if grade_id(cell) != FIRST]
    edited = blank[f"{NOTEBOOK}.ipynb"].replace(b"Name one change", text.encode())
    wrote = {
        "added": notebook_with(course, added=[v4.new_markdown_cell(text)]),
        "comment": notebook_with(course, added=[v4.new_code_cell(f"print('{text}')")]),
        "deleted": {f"{NOTEBOOK}.ipynb": json.dumps(without_cell).encode()},
        "edited": {f"{NOTEBOOK}.ipynb": edited},
        "own": blank
        | {"Untitled.ipynb": v4.writes(v4.new_notebook(cells=[v4.new_raw_cell(text)]))},
        "text": blank | {"notes/answers.txt": text.encode("utf-16")},
        "script": blank | {"answers.py": f"# {text}".encode()},
        "bare": blank | {"ANSWERS": text.encode()},
        "json": {
            f"{NOTEBOOK}.ipynb.json": notebook_with(course, {FIRST: text})[f"{NOTEBOOK}.ipynb"]
        },
        "inner": {
            f"scenelab/{NOTEBOOK}.ipynb": notebook_with(course, {FIRST: text})[f"{NOTEBOOK}.ipynb"]
        },
        "readme": blank | {"README.md": text.encode()},
        "html": blank | {"answers.html": f"<script>alert(1)</script><p>{text}".encode()},
        "copy": blank | {"Copy.ipynb": notebook_with(course, {FIRST: text})[f"{NOTEBOOK}.ipynb"]},
    }
    others = {
        "pdf": blank | {"My answers.pdf": b"%PDF-1.4"},
        "photo": blank | {"images/q1.png": png("red")},
    }
    unassigned = (PROJECT / "notebooks/02_bag_of_words.ipynb").read_bytes()
    nothing = notebook_with(course, added=[v4.new_code_cell()]) | {
        "02_bag_of_words.ipynb": unassigned
    }
    uploads = wrote | others | {"nothing": nothing}
    collected(
        course, {f"{n}.zip": zipped(untouched(course) | files) for n, files in uploads.items()}
    )
    run(course, "grade")
    assert totals(course) == dict.fromkeys(uploads, "needs_marking") | {"nothing": 0}
    for student in wrote:
        assert text in page(course, student).get_text(), student
    assert not page(course, "html")("script")
    assert "My answers.pdf" in page(course, "pdf", FIRST).get_text()
    linked = course.folder("autograded", "pdf") / page(course, "pdf").iframe["src"]
    assert linked.read_bytes() == b"%PDF-1.4"
    assert [image["src"] for image in page(course, "photo")("img")] == [uri(png("red"))]


ANSWER = """Take `x[i](y)` and x[i](y), where d<5 and $k<N$. See https://example.com/a

| k | error |
|---|---|
| 1 | 0.2 |

<table><tr><td>3</td><td>0.4</td></tr></table>

```python
if a<b:

    c[0](d)
```

![pasted](attachment:image.png) ![](plot.png) ![](https://example.com/spy.png)
"""


def test_pictures_formulas_tables_and_code(course):
    pasted = {"image.png": {"image/png": base64.b64encode(png("red")).decode()}}
    answers = {FIRST: {"source": ANSWER, "attachments": pasted}, SECOND: "Yes."}
    hand_in(course, "ann", notebook_with(course, answers) | {"plot.png": png("blue")})
    run(course, "grade")
    mark(course, "ann", **{FIRST: 1, SECOND: 1})
    run(course, "feedback")
    feedback = BeautifulSoup((course.root / "feedback_pages/ann.html").read_text(), "html.parser")
    for answer in (page(course, "ann", FIRST), feedback.select_one(".answer")):
        assert (
            "Take x[i](y) and x[i](y), where d<5 and k<N. See https://example.com/a" in answer.text
        )
        assert [part.name for part in answer.math.mrow] == ["mi", "mo", "mi"]
        assert [cell.text for cell in answer("td")] == ["1", "0.2", "3", "0.4"]
        assert answer.pre.text == "if a<b:\n\n    c[0](d)\n"
        assert [image["src"] for image in answer("img")] == [uri(png("red")), uri(png("blue"))]
        assert not answer("a") and "spy.png" in answer.text


@pytest.mark.parametrize(
    ("tex", "shown"),
    [
        (r"\text{<script>f()</script>}", "<script>f()</script>"),
        (r"\href{javascript:f()}{here}", "here"),
        ("50% of it", "$50% of it$"),
        (r"\newcommand{\a}{\a\a}\a", r"$\newcommand{\a}{\a\a}\a$"),
        ("x^", "$x^$"),
    ],
)
def test_a_formula_is_harmless_and_never_lost(tex, shown):
    html = BeautifulSoup(from_markdown(f"${tex}$", lambda _: None), "html.parser")
    assert html.text.strip() == shown and not html("script") and not html(href=True)


PIECES = [
    *(
        "<",
        ">",
        "</div>",
        "<script>",
        "<img src=x onerror=f()>",
        "<a href='javascript:f()'>",
        "<svg>",
    ),
    *("[a]", "(http://b)", ": http://c", "!", " ", "\n", "\n\n", "```", "```mermaid\n", "$", "$$"),
    *("\\href", "\\hr<!---->ef", "<p style=color:red class=hidden>", "<iframe>", "&lt;", "`", "\r"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_nothing_in_an_answer_is_live(pieces):
    answer = shown(from_markdown("".join(pieces), lambda address: None))
    in_formulas = answer.select("math, math *")
    assert all(
        tag.name[0] == "m" and set(tag.attrs) <= {"display", "stretchy"} for tag in in_formulas
    )
    empty_pictures = [tag for tag in answer("img") if set(tag.attrs) == {"style"}]
    others = [tag for tag in answer() if tag not in in_formulas + empty_pictures]
    inert = {"div", "p", "pre", "code", "br", "blockquote", "dl", "dt", "dd"}
    assert {tag.name for tag in others} <= inert
    assert not any(tag.attrs for tag in others) and "\\href" not in answer.text


@pytest.mark.parametrize("text", [">" * 9000, "<b>" * 9000, "[" * 60_000], ids=len)
def test_an_absurd_answer_is_still_shown(text):
    assert "end" in shown(from_markdown(f"{text} end", lambda address: None)).text
