"""`scenelab course mark`: the web app in which the staff mark."""
