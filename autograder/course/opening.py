"""Find a course and one of its assignments, ready to work on."""

from pathlib import Path

from autograder.course.layout import Course, assignment_names
from scenelab.errors import ScenelabError, unknown_name


def course_root() -> Path | None:
    """The nearest course's folder, from the current one upward."""
    return next((f for f in (Path.cwd(), *Path.cwd().parents) if assignment_names(f)), None)


def find_course(name: str | None = None) -> Course:
    """The name is needed only where the course has several assignments."""
    if not (root := course_root()):
        raise ScenelabError(
            "There is no scenelab course here or above. Change to your course's folder, "
            "or make one with `scenelab course init DIR`."
        )
    names = assignment_names(root)
    if name is None and len(names) > 1:
        raise ScenelabError(f"Name the assignment with --assignment: {' or '.join(names)}.")
    if name is not None and name not in names:
        raise ScenelabError(unknown_name("scenelab assignment", name, names))
    return up_to_date(Course(root, name or names[0]))


def up_to_date(course: Course) -> Course:
    if not course.content_folder.is_dir():
        from autograder.course.upgrade import upgrade

        upgrade(course)
    return course
