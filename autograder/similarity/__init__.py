"""Which submissions' code is alike. It informs a person, and has no part in any grade."""
