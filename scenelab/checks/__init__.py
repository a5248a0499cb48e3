"""The public checks, one `test_<task>.py` a task, and the machinery that runs any check."""
