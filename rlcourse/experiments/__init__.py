"""Training any algorithm on any task, and saving, evaluating and drawing the result."""
