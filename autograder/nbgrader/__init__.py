"""All that depends on nbgrader's internals. Nothing here knows scenelab's courses."""
