"""Made-up submissions, and the class that `rlgrader demo` grades."""
