"""A student's folder: which files are theirs, and loading their code."""
