"""Reading notebooks, and running them as Jupyter does."""
