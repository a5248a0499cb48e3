import re

from autograder.assignment.full import load_assignment
from autograder.course.create import content_for_a_course
from autograder.release.build import release_files
from autograder.release.lessons import released_lessons
from tests.shipped import NOTEBOOKS, SHIPPED, shipped


def test_every_link_in_a_release_leads_to_a_file_of_that_release():
    chosen = [NOTEBOOKS[2], NOTEBOOKS[5]]
    content = content_for_a_course(SHIPPED.content, "hw")
    assignment = load_assignment(shipped(notebooks=chosen).settings, content=content)
    first, last = (
        "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
        for cells in released_lessons(assignment).values()
    )
    links = set(re.findall(r"\]\(([^)]+)\)", first + last))
    assert "student_code/bag_of_words.py" in links
    assert links <= {*release_files(assignment), *(f"{name}.ipynb" for name in chosen)}
    assert f"**Next:** [{chosen[1]}]" in first and "**Next:** hand in" in last
