"""A student's folder: which files are theirs, loading their code, and handing it in."""
