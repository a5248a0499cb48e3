"""Get, verify and generate the data sets. Imports nothing else of the project."""
