"""What is particular to each algorithm: its settings and its rounds."""
