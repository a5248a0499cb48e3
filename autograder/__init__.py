"""Instructors only: reference solutions, hidden checks, the sandbox and the course tools."""
