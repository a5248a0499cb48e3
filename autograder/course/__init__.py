"""A course: its folder and records, and the rules that turn them into grades."""
