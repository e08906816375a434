"""Students' feedback and the class report."""
