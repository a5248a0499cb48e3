"""A small generated class for the assignment on counting words, and a way to mark it."""

import json
import subprocess
import sys
from contextlib import contextmanager

from autograder.course.marks import Mark, Marker, Wish, mark_in
from autograder.course.records import Result
from autograder.course.rubrics import Rubrics
from autograder.course.scheme import read_scheme
from autograder.nbgrader.marks import read_marks
from scenelab.workspace.answers import PLACEHOLDER
from tests.helpers import WORD_COUNTS, collected, run, zipped

CODE, LESSON, QUESTION = "student_code/words.py", "01_words", "q_stop_words"
RIGHT = (WORD_COUNTS / "reference/words.py").read_text()
USUAL = "It is nearly always a word such as the or of, which every text has, whatever it is about."
SCRIPT = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"
STUDENTS = {  # by number: the name, the code and the answer. The code is worth 8, the answer 2.
    1: ("Ann Lee", RIGHT, USUAL),
    2: (
        "Bo Kim",
        RIGHT.replace("return max(", "print('counted', counts)\n    return min("),
        USUAL.upper(),
    ),
    3: ("Cy Roy", RIGHT.replace("text.lower()", "text.lowr()"), USUAL.replace("nearly", "almost")),
    4: ("Di Fox", RIGHT, f"Since $n^2$ grows. {SCRIPT}"),
    5: ("Ed Poe", RIGHT.replace("text.lower()", "text.lower("), ""),
}


def upload(course, code=RIGHT, answer=""):
    notebook = (course.folder("release") / f"{LESSON}.ipynb").read_text()
    notebook = notebook.replace(PLACEHOLDER, json.dumps(answer or PLACEHOLDER)[1:-1])
    package = (course.folder("release") / "student_code/__init__.py").read_text()
    return zipped({CODE: code, "student_code/__init__.py": package, f"{LESSON}.ipynb": notebook})


def moodle_name(name, number):
    return f"{name}_{number}_assignsubmission_file/submission.zip"


def collect_and_grade(course):
    collected(course, {moodle_name(s[0], n): upload(course, *s[1:]) for n, s in STUDENTS.items()})
    run(course, "grade")


def resubmit(course, number, code=RIGHT, answer=""):
    collected(course, {moodle_name(STUDENTS[number][0], number): upload(course, code, answer)})


@contextmanager
def marker(course, name="Pat"):
    """Someone who has just looked at everything, and marks without the web app."""
    with course.gradebook() as gradebook:
        yield _Person(course, gradebook, name)


class _Person:
    def __init__(self, course, gradebook, name):
        self._course, self._book, self._id = course, gradebook, read_scheme(course, gradebook).id
        self.marker = Marker(course, gradebook, self._id, name)

    @property
    def rubric(self):
        return Rubrics(self._course.assignment, self._book, self._id)[QUESTION]

    def sees(self, student, item=QUESTION):
        (row,) = read_marks(self._book, self._id, item, [student])
        basis = Result.read(self._course.result_file(student)).items[item].basis
        return mark_in(row), mark_in(row).stamp(basis)

    def give(self, student, *items, item=QUESTION, seen=None, **fields):
        wish = Wish(student, seen or self.sees(student, item)[1], Mark(items=items, **fields))
        self.marker.give(item, [wish], None)

    def set_items(self, *items):
        new = type(self.rubric)(items=items)
        return self.marker.change_rubric(QUESTION, self.rubric.stamp, new, 2)


@contextmanager
def marking_server(course):
    """`scenelab course mark`, with the link that it prints as `link`."""
    command = [sys.executable, "-P", "-m", "scenelab", "course", "mark", "--no-browser"]
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            server.link = server.stdout.readline().split()[-1]
            server.base, _, server.token = server.link.partition("?token=")
            yield server
        finally:
            server.terminate()
