"""Imported by student_code/__init__.py in work that was begun before scenelab 0.3."""

from scenelab.assignment import shipped_assignment

TASK_OF_FUNCTION = shipped_assignment().task_of_function
