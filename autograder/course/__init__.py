"""A course's records and rules: who handed in what, and which total they have."""
