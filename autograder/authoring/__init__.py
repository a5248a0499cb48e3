"""For whoever changes an assignment: add a task, prove the whole, and set pass marks."""
