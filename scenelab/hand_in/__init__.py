"""`scenelab submit`: pack the student's work, and check the zip as the grader will."""
