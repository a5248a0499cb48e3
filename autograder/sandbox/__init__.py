"""The grader's side of running a student's code: confine it, watch it, and talk to it."""
