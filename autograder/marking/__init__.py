"""The notebooks in which people mark the written answers."""
