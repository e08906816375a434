"""The `rlcourse` command, and the functions with which a cell does the same."""
