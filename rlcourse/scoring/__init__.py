"""From a notebook to its points: the worker, its protocol, and the one scorer."""
