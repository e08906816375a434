"""Reading notebooks, aligning them with a release, running them as Jupyter does, and updating them."""
