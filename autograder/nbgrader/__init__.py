"""Where scenelab meets nbgrader: its commands, its gradebook, and the notebooks it shows."""
