"""The machinery that runs checks on a student's code, in a notebook or under grading."""
