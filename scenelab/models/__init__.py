"""Keep a trained pipeline in a file, and label new examples with it."""
