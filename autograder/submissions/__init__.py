"""What a student handed in: open it, find the work in it, and read it."""
