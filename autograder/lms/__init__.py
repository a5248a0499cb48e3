"""The files of learning-management systems: Canvas, Moodle and Gradescope."""
