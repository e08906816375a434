"""Adapters that put the grader behind nbgrader, otter and Gradescope."""
