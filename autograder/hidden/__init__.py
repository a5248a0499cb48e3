"""The hidden checks, one `test_<task>.py` a task. Students see their titles and messages only."""
