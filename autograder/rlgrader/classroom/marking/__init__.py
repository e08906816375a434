"""`rlgrader mark`: marking written answers in the browser."""
