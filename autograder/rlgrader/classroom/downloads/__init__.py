"""Splitting what a learning platform delivers into one entry for each submission."""
