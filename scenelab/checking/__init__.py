"""The conditions under which a student's code runs, in grading and in its rehearsal."""
