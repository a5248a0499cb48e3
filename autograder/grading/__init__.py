"""From one submission's code to its points."""
