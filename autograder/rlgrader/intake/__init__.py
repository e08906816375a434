"""Finding what to grade in the files that a student handed in."""
