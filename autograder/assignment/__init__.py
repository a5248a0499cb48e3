"""An assignment as its instructor has it: declarations, solutions, checks, lessons and settings."""
