"""Files to and from Canvas, Moodle and Gradescope."""
