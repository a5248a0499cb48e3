"""Wrong and valid solutions of the shipped tasks. `autograder.authoring.catalogue` reads them."""
